"""The demo with every step in the conda environment. Needs `conda` on the path."""

import json
from pathlib import Path

from tests.workflow.running import nosograph


def test_every_job_runs_in_the_conda_environment(tmp_path):
    nosograph(tmp_path, "run", "--software-deployment-method", "conda")
    provenances = tmp_path.glob("results/studies/*/provenance.json")
    (environment,) = {json.loads(file.read_text())["environment"] for file in provenances}
    assert Path(environment).parent == tmp_path / ".snakemake/conda"
    first_lines = [log.read_text().partition("\n")[0] for log in tmp_path.glob("results/logs/**/*.log")]
    assert {line.rpartition(", in ")[2] for line in first_lines} == {environment}
