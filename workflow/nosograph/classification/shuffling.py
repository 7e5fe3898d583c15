"""Shuffled diagnoses for permutation tests."""

from typing import Any

import numpy as np
import pandas as pd

from nosograph.classification.folds import family_codes

_SWAPS_A_FAMILY = 20
"""Enough to balance nearly every fold; the last few misfits would take ten times as long."""


def shuffled_labelings(
    subjects: pd.DataFrame, positive: np.ndarray, folds: np.ndarray, count: int, seed: int, stratified: bool = True
) -> np.ndarray:
    """`(1 + count, subjects)`: the true labels, and shuffles that keep each site's counts. Fold -1 is left alone.

    Families trade labels as wholes, with families of the same size and sites, so relatives stay as alike as they were.
    `stratified` folds were balanced on the true labels, so shuffles are balanced as well. Unbalanced folds lower the
    AUC, and would make the true labels look better than they are.
    """
    rng, scored = np.random.default_rng([seed, 1]), np.flatnonzero(folds >= 0)
    sites = pd.factorize(subjects["site"])[0]
    families = family_codes(subjects.iloc[scored].get("family"), len(scored))
    alike: dict[tuple[int, ...], list[np.ndarray]] = {}
    for rows in np.split(scored[np.lexsort((sites[scored], families))], np.cumsum(np.bincount(families))[:-1]):
        alike.setdefault(tuple(sites[rows]), []).append(rows)
    classes = [np.array(members) for members in alike.values()]  # each (families, members)

    shuffles = np.tile(positive, (count, 1))
    for members in classes:
        donors = members[rng.permuted(np.tile(np.arange(len(members)), (count, 1)), axis=1)]
        order_in_family = np.argsort(sites[donors] + rng.random(donors.shape), axis=-1)
        shuffles[:, members] = positive[np.take_along_axis(donors, order_in_family, axis=-1)]
    if stratified:
        _balance(shuffles, positive, folds, sites, classes, rng)
    return np.vstack([positive, shuffles])


def _balance(
    shuffles: np.ndarray,
    positive: np.ndarray,
    folds: np.ndarray,
    sites: np.ndarray,
    classes: list[np.ndarray],
    rng: np.random.Generator,
) -> None:
    """Swap the labels of random exchangeable families, unless that makes the folds less balanced.

    The goal is each fold's true count of cases and, at each site, counts within the range that the true folds have.
    """
    cells = np.zeros((len(folds), sites.max() + 1, folds.max() + 1), np.float32)
    for members in classes:
        cells[members, sites[members[0, 0]], folds[members]] = 1  # a family counts at its first site
    cases, controls, counts = (np.tensordot(labels, cells, 1) for labels in (positive, ~positive, shuffles))
    sizes = cases + controls
    fewest = np.maximum(cases.min(axis=1, keepdims=True), sizes - controls.max(axis=1, keepdims=True))
    most = np.minimum(cases.max(axis=1, keepdims=True), sizes - controls.min(axis=1, keepdims=True))
    surplus = (counts - cases).sum(axis=1)

    def cost(rows: Any, site: Any, fold: Any, change: Any = 0) -> np.ndarray:
        count = counts[rows, site, fold] + change
        outside = count - count.clip(fewest[site, fold], most[site, fold])
        return 2 * outside**2 + (surplus[rows, fold] + change) ** 2

    families, rows = np.array([len(members) for members in classes]), np.arange(len(shuffles))
    for swap, chosen in enumerate(rng.permutation(np.arange(len(classes)).repeat(_SWAPS_A_FAMILY * families))):
        if swap % 100 == 0 and not len(
            rows := rows[cost(*np.ix_(rows, *map(np.arange, sizes.shape))).any(axis=(1, 2))]
        ):
            return
        site = sites[classes[chosen][0, 0]]
        first, second = classes[chosen][rng.integers(families[chosen], size=(2, len(rows)))]
        gain = shuffles[rows[:, None], second].sum(axis=1) - shuffles[rows[:, None], first].sum(axis=1)
        both, change = folds[[first[:, 0], second[:, 0]]], np.array([gain, -gain])
        helps = (cost(rows, site, both, change) - cost(rows, site, both)).sum(axis=0) <= 0
        for fold, added in zip(both, change * helps, strict=True):
            counts[rows, site, fold] += added
            surplus[rows, fold] += added
        changed, first, second = rows[helps, None], first[helps], second[helps]
        shuffles[changed, first], shuffles[changed, second] = shuffles[changed, second], shuffles[changed, first]
