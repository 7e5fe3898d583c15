"""One pipeline over all repeats of a study: its predictions, its choices in each fold, and its permutation test."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nosograph.classification.metrics import within_site_aucs
from nosograph.classification.shuffling import shuffled_labelings
from nosograph.classification.validation import Learner, Split


@dataclass(frozen=True)
class Evaluation:
    predictions: pd.DataFrame
    """participant_id, repeat, fold, diagnosis, score, predicted, site, harmonized"""
    folds: pd.DataFrame
    edge_weights: np.ndarray
    """`(folds of all repeats, edges)`"""
    aucs: np.ndarray
    """Within site, in the first repeat: for the true labels, and then for each shuffle."""


def evaluate(
    learner: Learner,
    subjects: pd.DataFrame,
    groups: list[str],
    folds: np.ndarray,
    permutations: int = 0,
    seed: int = 0,
    threads: int = 1,
    stratified: bool = True,
) -> Evaluation:
    """`folds` is `(repeats, subjects)`, with -1 for the reference group. Shuffles run on the first repeat's folds."""
    scored, site = folds[0] >= 0, subjects["site"].to_numpy().astype(str)
    positive = (subjects["diagnosis"] == groups[0]).to_numpy()
    labelings = shuffled_labelings(subjects, positive, folds[0], permutations, seed, stratified)

    tables, choices, weights = [], [], []
    for repeat, assignment in enumerate(folds):
        scores, predicted, harmonized = np.zeros(labelings.shape), np.zeros_like(scored), np.zeros_like(scored)
        for fold, fit in enumerate(learner.cross_validate(Split(assignment, (), repeat), labelings, threads)):
            test = assignment == fold
            scores[:, test], predicted[test] = fit.scores, fit.predicted
            harmonized[test] = fit.model.harmonizes(site[test])
            choices.append({"repeat": repeat, "fold": fold, **fit.details})
            weights.append(fit.model.edge_weights().astype(np.float32))
        if repeat == 0:
            aucs = within_site_aucs(labelings[:, scored], scores[:, scored], site[scored])
            labelings = labelings[:1]
        table = subjects[["participant_id"]].assign(
            repeat=repeat,
            fold=assignment,
            diagnosis=subjects["diagnosis"],
            score=scores[0],
            predicted=np.where(predicted, *groups),
            site=site,
            harmonized=harmonized,
        )
        tables.append(table[scored])
    return Evaluation(pd.concat(tables), pd.DataFrame(choices), np.array(weights), aucs)
