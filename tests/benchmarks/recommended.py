"""`recommended` beside nilearn's tangent embedding with logistic regression, on the same folds.

It needs real cohorts: set NOSOGRAPH_ABIDE and NOSOGRAPH_CNI to local copies. Times are CPU time on one thread.
Both get the same standardised series.
"""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
from nilearn.connectome import ConnectivityMeasure
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from nosograph.classification.folds import study_folds
from nosograph.classification.metrics import auc
from nosograph.classification.recommended import StackedLearner
from nosograph.classification.validation import Split
from nosograph.cohorts.store import ScanStore
from nosograph.config.loading import load_config
from nosograph.harmonization import SiteDesign
from nosograph.tables import read_table
from tests.benchmarks.timing import Row
from tests.workflow.running import nosograph

REPEATS = 5
CASES = [("abide", "ASD", 10), ("abide", "ASD", "site"), ("cni", "ADHD", 10)]


def load(cohort, root, groups):
    """The subjects, and their series after quality control."""
    with tempfile.TemporaryDirectory() as folder:
        nosograph(folder, "run", "cohorts", "--preset", cohort, "--root", f"{cohort}={root}", "--cores", "1")
        results = Path(folder, "results")
        subjects = read_table(results / f"cohorts/{cohort}/participants.tsv").query("diagnosis in @groups")
        store = ScanStore(results / f"work/cohorts/{cohort}/scans")
        return subjects, [store[row][0] for row in subjects.index]


def ours(series, positive, folds, design):
    learner = StackedLearner(series, design, has_series=True, tangent_only=False)
    return [learner.out_of_fold_scores(Split(repeat), positive[None])[0] for repeat in folds]


def nilearn_scores(series, positive, folds):
    scores = np.empty(folds.shape)
    for repeat, assignment in enumerate(folds):
        for fold in np.unique(assignment):
            train, test = (np.flatnonzero(mask) for mask in (assignment != fold, assignment == fold))
            model = make_pipeline(
                ConnectivityMeasure(kind="tangent", vectorize=True), LogisticRegression(max_iter=1000)
            )
            model.fit([series[row] for row in train], positive[train])
            scores[repeat, test] = model.decision_function([series[row] for row in test])
    return scores


def measure(subjects, positive, function, *arguments):
    start = time.process_time()
    with threadpool_limits(1):
        scores = function(*arguments)
    sites = subjects["site"].to_numpy().astype(str)
    pooled, within = (np.mean([auc(positive, row, site) for row in scores]) for site in (None, sites))
    return time.process_time() - start, f"{pooled:.3f}" + f" ({within:.3f} within site)" * (len(set(sites)) > 1)


def run():
    for cohort, group, scheme in CASES:
        if not (root := os.environ.get(variable := f"NOSOGRAPH_{cohort.upper()}")):
            print(f"| recommended, {cohort} | | | | | not run: set {variable} |")
            continue
        subjects, series = load(cohort, Path(root).absolute(), [group, "HC"])
        positive, folds = (subjects["diagnosis"] == group).to_numpy(), study_folds(subjects, scheme, REPEATS, seed=0)
        design = SiteDesign.of(subjects, load_config(presets=[cohort]).cohorts[cohort].harmonize.model_dump())
        seconds, result = measure(subjects, positive, ours, series, positive, folds, design)
        name = f"recommended, {cohort}, {'leave-one-site-out' if scheme == 'site' else f'{REPEATS} x {scheme}-fold'}"
        theirs, their_result = measure(subjects, positive, nilearn_scores, series, positive, folds)
        yield Row(name, seconds, "nilearn tangent + logistic", theirs, f"AUC {result} against {their_result}")
