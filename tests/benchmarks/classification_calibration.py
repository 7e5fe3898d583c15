"""How often a classification study claims that two groups differ, over small simulated cohorts with seeds 0-99.

Each cohort has 96 subjects, 3 sites that differ, and 20 regions. With odd seeds, half of each diagnosis is scanned at a
site of its own. For the planted effect, two kinds of scan differ clearly and some subjects carry the other
kind's label, so that the best possible AUC within a site is 0.8.
"""

import numpy as np

from nosograph.classification.evaluation import evaluate
from nosograph.classification.folds import study_folds
from nosograph.classification.metrics import SIGNIFICANCE, permutation_p_value
from nosograph.classification.recommended import StackedLearner
from nosograph.cohorts.simulate import simulate_cohort
from nosograph.config.classification import ClassificationStudy
from nosograph.harmonization import SiteDesign
from tests.benchmarks.timing import Row, timed

STUDY = ClassificationStudy(kind="classification", cohort="simulated", groups=["ASD", "MDD"])


def claimed(seed, planted):
    """Whether the default study makes a claim, and its within-site AUC."""
    cohort = simulate_cohort(
        groups=dict.fromkeys(STUDY.groups, 48),
        regions=20,
        static_effect=0.1 * planted,
        dynamic_effect=0,
        site_effect=0.1,
        site_imbalance=0.5 * (seed % 2),
        seed=seed,
    )
    subjects, rng = cohort.participants, np.random.default_rng(seed)
    if planted:
        subjects = subjects.assign(diagnosis=mislabelled(subjects, rng))
    learner = StackedLearner(cohort.series, SiteDesign.of(subjects, {"covariates": []}), True, False)
    folds = study_folds(subjects, STUDY.folds, seed=seed)
    aucs = evaluate(learner, subjects, STUDY.groups, folds, STUDY.permutations, seed).aucs
    return permutation_p_value(aucs) < SIGNIFICANCE, aucs[0]


def mislabelled(subjects, rng):
    """Labels swapped within each site, so that the kind of scan predicts them with an AUC of 0.8 on average."""
    labels = subjects["diagnosis"].to_numpy().copy()
    for rows in subjects.groupby("site").indices.values():
        first, second = (rng.permutation(rows[labels[rows] == group]) for group in STUDY.groups)
        # Swapping k labels each way gives an AUC of 1 - k (1/n1 + 1/n2) / 2.
        swaps = int(0.4 / (1 / len(first) + 1 / len(second)) + rng.random())
        labels[first[:swaps]], labels[second[:swaps]] = STUDY.groups[::-1]
    return labels


def run():
    for planted, name in enumerate(("no effect", "a planted within-site AUC of 0.8")):
        results, seconds = timed(lambda planted=planted: np.array([claimed(seed, planted) for seed in range(100)]))
        claims, uneven = results[:, 0].sum(), results[1::2, 0].sum()
        note = f"{claims:.0f} claims ({uneven:.0f} among the 50 uneven ones); mean AUC {results[:, 1].mean():.2f}"
        yield Row(f"100 cohorts with {name}", seconds, note=note)
