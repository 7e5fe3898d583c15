"""The demo from an installation outside the checkout. Needs a package index; the git route takes the last commit."""

import os
import subprocess
import sys

import pytest

from tests.workflow.checkout import ROOT

ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def call(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, text=True, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    venv = tmp_path_factory.mktemp("install") / "my env"
    call(sys.executable, "-m", "venv", venv)
    return venv / "bin"


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_the_installed_command_runs_the_demo(scripts, tmp_path, route):
    source = f"git+{ROOT.as_uri()}"
    if route == "wheel":
        call(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
        (source,) = tmp_path.glob("*.whl")
    call(scripts / "pip", "uninstall", "--yes", "nosograph")
    call(scripts / "pip", "install", "--constraint", ROOT / "envs/requirements.lock", source)
    (folder := tmp_path / "my study").mkdir()
    assert f"Report: {folder / 'results/report.html'}" in call(scripts / "nosograph", "run", cwd=folder)
    assert str(scripts.parent) in (folder / "results/logs/write_report.log").read_text()
