"""Shuffled diagnoses for permutation tests."""

import numpy as np
import pandas as pd

from nosograph.classification.folds import family_codes

_MOST_SWAPS = 5000


def shuffled_labelings(
    subjects: pd.DataFrame, positive: np.ndarray, folds: np.ndarray, count: int, seed: int, stratified: bool = True
) -> np.ndarray:
    """`(1 + count, subjects)`: the true labels, and shuffles that keep each site's counts. Fold -1 is left alone.

    Families trade labels as wholes, with families of the same size and sites, so relatives stay as alike as they were.
    `stratified` folds were balanced on the true labels, so shuffles keep each fold's counts too. Unbalanced folds lower
    the AUC, and would make the true labels look better than they are.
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
        _restore_fold_counts(shuffles, positive, folds, classes, rng)
    return np.vstack([positive, shuffles])


def _restore_fold_counts(
    shuffles: np.ndarray, positive: np.ndarray, folds: np.ndarray, classes: list[np.ndarray], rng: np.random.Generator
) -> None:
    """Swap the labels of random exchangeable families, unless that takes the folds further from their true counts."""
    surplus = (shuffles.astype(int) - positive) @ (folds[:, None] == np.arange(folds.max() + 1))
    sizes = np.array([len(members) for members in classes])
    for chosen in rng.choice(len(classes), _MOST_SWAPS, p=sizes / sizes.sum()):
        if not len(rows := np.flatnonzero(surplus.any(axis=1))):
            return
        first, second = classes[chosen][rng.integers(sizes[chosen], size=(2, len(rows)))]
        moved = shuffles[rows[:, None], first].sum(axis=1) - shuffles[rows[:, None], second].sum(axis=1)
        giver, taker = folds[first[:, 0]], folds[second[:, 0]]
        helps = moved * (surplus[rows, giver] - surplus[rows, taker]) >= moved**2
        surplus[rows, giver] -= moved * helps
        surplus[rows, taker] += moved * helps
        rows, first, second = rows[helps, None], first[helps], second[helps]
        shuffles[rows, first], shuffles[rows, second] = shuffles[rows, second], shuffles[rows, first]
