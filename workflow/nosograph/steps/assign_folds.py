"""A classification study's subjects and their folds."""

import numpy as np
import pandas as pd

from nosograph.classification.folds import study_folds
from nosograph.errors import InputError
from nosograph.execution.job import Job
from nosograph.tables import read_table, write_table


def run(job: Job) -> None:
    settings = job.settings
    cohort = read_table(job.input("participants"))
    for group in settings["groups"]:
        if (count := (cohort["diagnosis"] == group).sum()) < settings["smallest_group"]:
            raise InputError(
                f"study {job.wildcards['study']}: '{group}' has {count} subjects after quality control, and the folds "
                f"need {settings['smallest_group']}; see the cohort's excluded.tsv"
            )
    subjects = cohort[cohort["diagnosis"].isin(settings["groups"]) | (cohort["diagnosis"] == settings["reference"])]
    scored = subjects["diagnosis"].isin(settings["groups"]).to_numpy()
    folds = np.full((settings["repeats"], len(subjects)), -1)
    folds[:, scored] = study_folds(subjects[scored], settings["folds"], settings["repeats"], settings["seed"])
    positive = (subjects["diagnosis"] == settings["groups"][0]).to_numpy()
    np.savez(job.output("sample"), rows=subjects.index.to_numpy(), positive=positive, folds=folds)
    tables = [subjects[["participant_id"]].assign(repeat=repeat, fold=row)[scored] for repeat, row in enumerate(folds)]
    write_table(pd.concat(tables), job.output("folds"))
