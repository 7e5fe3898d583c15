"""Tables derived from a study's out-of-fold predictions."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from nosograph.classification.metrics import Bootstrap, auc, corrected_t_test, holm, resampled_auc, with_intervals

Definitions = Mapping[str, Mapping[str, Any] | None]
"""Each pipeline's settings, where it is a network with an SVM."""


def by_repeat(predictions: pd.DataFrame, column: str) -> np.ndarray:
    """`(repeats, subjects)` of one pipeline's predictions, which list the subjects in one order in each repeat."""
    return predictions[column].to_numpy().reshape(predictions["repeat"].nunique(), -1)


def metrics_table(predictions: pd.DataFrame, bootstrap: Bootstrap, positive_group: str) -> pd.DataFrame:
    rows = []
    for pipeline, own in predictions.groupby("pipeline", sort=False):
        measured = bootstrap.measure(by_repeat(own, "score"), by_repeat(own, "predicted") == positive_group)
        rows.append({"pipeline": pipeline, **with_intervals(measured)})
    return pd.DataFrame(rows)


def sites_table(predictions: pd.DataFrame, bootstrap: Bootstrap) -> pd.DataFrame:
    """Each pipeline's AUC at each site."""
    rows = []
    for pipeline, own in predictions.groupby("pipeline", sort=False):
        sites, scores = by_repeat(own, "site")[0], by_repeat(own, "score")
        for site in np.unique(sites):
            here = sites == site
            positive, weights = bootstrap.positive[here], bootstrap.weights[:, here]
            resampled = resampled_auc(positive, scores[:, here], np.zeros(here.sum()), weights)
            counts = {"n_positive": positive.sum(), "n_negative": (~positive).sum()}
            rows.append({"pipeline": pipeline, "site": site, **counts, **with_intervals({"auc": resampled})})
    return pd.DataFrame(rows)


def planned_comparisons(definitions: Definitions, headline: str) -> list[tuple[str, str, str]]:
    """(question, pipeline, the one it is compared with), chosen from the settings alone."""
    networks = {
        name: {**settings, "name": None, "keep_diagonal": settings["keep_diagonal"] and settings["features"] != "edges"}
        for name, settings in definitions.items()
        if settings
    }
    pairs = [
        ("Does DN help?", name, other)
        for name, settings in networks.items()
        for other in networks
        if settings["normalization"] and networks[other] == {**settings, "normalization": None}
    ]
    pairs += [
        ("Does dHOFC beat Pearson?", name, other)
        for name in networks
        for other in networks
        if (networks[name]["network"], networks[other]["network"]) == ("dhofc", "pearson")
        and not networks[name]["normalization"]
        and networks[other]["selection"] == networks[name]["selection"]
    ]
    return pairs + [("Is the headline better?", headline, other) for other in definitions if other != headline]


def comparisons_table(
    predictions: pd.DataFrame, positive_group: str, pairs: list[tuple[str, str, str]]
) -> pd.DataFrame:
    """Corrected paired t-tests of the folds' within-site AUCs, for pairs that share their folds, Holm-adjusted."""
    results = dict(iter(predictions.groupby("pipeline")))
    rows = []
    for question, *names in pairs:
        first, second = (results[name] for name in names)
        if np.array_equal(first["fold"], second["fold"]):
            differences = _fold_aucs(first, positive_group) - _fold_aucs(second, positive_group)
            differences = differences[np.isfinite(differences)]
            if len(set(differences.round(12))) > 1:  # without any spread there is no test
                test = corrected_t_test(differences, first["fold"].nunique())
                rows.append((question, *names, *test.values()))
    table = pd.DataFrame(
        rows, columns=["question", "pipeline", "against", "difference", "difference_low", "difference_high", "p_value"]
    )
    return table.assign(p_holm=holm(table["p_value"].to_numpy(float)))


def _fold_aucs(predictions: pd.DataFrame, positive_group: str) -> np.ndarray:
    positive, scores = (predictions["diagnosis"] == positive_group).to_numpy(), predictions["score"].to_numpy()
    site, folds = predictions["site"].to_numpy(), predictions.groupby(["repeat", "fold"]).indices.values()
    return np.array([auc(positive[rows], scores[rows], site[rows]) for rows in folds])
