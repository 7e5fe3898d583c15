"""Real runs of the command line."""

import subprocess
import sys

import yaml


def nosograph(folder, *arguments, check=True):
    """Run `nosograph ARGUMENTS` in `folder`; standard error is joined to `stdout`."""
    command = [sys.executable, "-m", "nosograph", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert not check or done.returncode == 0, done.stdout
    return done


def run_config(folder, config, *arguments, check=True):
    """Save `config` in `folder` and run it there."""
    (folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    return nosograph(folder, "run", *arguments, "--configfile", "config.yaml", "--cores", "2", check=check)
