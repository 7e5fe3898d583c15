"""Runs one step: `python -m nosograph.execution.runner STEP THREADS`, with the job on standard input."""

import importlib
import json
import sys
import tempfile
from pathlib import Path

from nosograph.errors import InputError
from nosograph.execution.job import Job

STAGING = Path("results/work/staging")


def run_step(step: str, threads: int, files: dict, settings: dict) -> None:
    STAGING.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=STAGING) as private:
        outputs = {name: [Path(private, path) for path in paths] for name, paths in files["outputs"].items()}
        staged = [path for paths in outputs.values() for path in paths]
        for path in staged:
            path.parent.mkdir(parents=True, exist_ok=True)
        inputs = {name: [Path(path) for path in paths] for name, paths in files["inputs"].items()}
        job = Job(inputs, outputs, files["wildcards"], settings, threads)
        importlib.import_module(f"nosograph.steps.{step}").run(job)
        for path in dict.fromkeys(staged):
            path.replace(path.relative_to(private))


if __name__ == "__main__":
    try:
        run_step(sys.argv[1], int(sys.argv[2]), json.loads(input()), json.loads(input()))
    except InputError as error:
        sys.exit(f"error: {error}")
