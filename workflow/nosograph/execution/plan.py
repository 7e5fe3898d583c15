"""The plan of a run: the config, and what is known of each cohort before any job."""

import hashlib
import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from nosograph.cohorts.survey import Survey, survey_cohort
from nosograph.config.loading import load_config
from nosograph.config.project import Config
from nosograph.errors import InputError

SNAPSHOTS = Path("results/work/snapshots")


class Plan(BaseModel):
    config: Config
    surveys: dict[str, Survey]

    def shards(self, cohort: str) -> range:
        return range(math.ceil(self.surveys[cohort].subjects / self.config.subjects_per_job))

    def write_snapshot(self) -> Path:
        text = self.model_dump_json(indent=1)
        path = SNAPSHOTS / f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.json"
        if not path.exists():
            SNAPSHOTS.mkdir(parents=True, exist_ok=True)
            private = path.with_suffix(f".{os.getpid()}")
            private.write_text(text, encoding="utf-8")
            private.replace(path)
        return path


def make_plan(config: Config) -> Plan:
    surveys = {}
    for name, cohort in config.cohorts.items():
        try:
            surveys[name] = survey_cohort(cohort)
        except InputError as error:
            raise InputError(f"cohort {name}: {error}") from None
    for name, study in config.studies.items():
        try:
            study.check(config.cohorts[study.cohort], surveys[study.cohort])
        except InputError as error:
            raise InputError(f"study {name}: {error}") from None
    return Plan(config=config, surveys=surveys)


def plan_for_snakefile(snakemake_config: Mapping[str, Any], configfiles: Sequence[Path]) -> Plan:
    """The snapshot that `nosograph run` names, or a plan from plain Snakemake's `--configfile`."""
    if "snapshot" in snakemake_config:
        return Plan.model_validate_json(Path(snakemake_config["snapshot"]).read_bytes())
    try:
        if len(configfiles) > 1:
            raise InputError("give one --configfile")
        return make_plan(load_config(Path(configfiles[0]) if configfiles else None))
    except InputError as error:
        raise SystemExit(f"error: {error}") from None
