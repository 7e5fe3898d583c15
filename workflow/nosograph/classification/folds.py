"""Which fold holds each subject out."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def stratified_folds(
    diagnosis: ArrayLike, site: ArrayLike, n_folds: int, seed: int | list[int], family: ArrayLike | None = None
) -> np.ndarray:
    """A fold for each subject, balanced by diagnosis and by site within it. A family stays in one fold.

    Families, largest first, go to the fold with the fewest of their diagnosis and site so far; ties go to the fold
    with the fewest of their diagnosis, and then to the smallest.
    """
    groups = pd.factorize(np.asarray(diagnosis))[0]
    strata = groups + (groups.max() + 1) * pd.factorize(np.asarray(site))[0]
    families = family_codes(family, len(groups))
    members = np.split(np.argsort(families, kind="stable"), np.cumsum(np.bincount(families))[:-1])
    shuffled = [members[index] for index in np.random.default_rng(seed).permutation(len(members))]
    by_stratum, by_group = np.zeros((n_folds, strata.max() + 1)), np.zeros((n_folds, groups.max() + 1))
    folds = np.empty(len(groups), int)
    for rows in sorted(shuffled, key=lambda rows: (-len(rows), groups[rows[0]], strata[rows[0]])):
        loads = by_group.sum(axis=1), by_group[:, groups[rows]].sum(axis=1), by_stratum[:, strata[rows]].sum(axis=1)
        folds[rows] = fold = np.lexsort(loads)[0]
        np.add.at(by_stratum[fold], strata[rows], 1)
        np.add.at(by_group[fold], groups[rows], 1)
    return folds


def family_codes(family: ArrayLike | None, subjects: int) -> np.ndarray:
    """Families numbered from 0; a subject without one is a family of one."""
    codes = np.full(subjects, -1) if family is None else pd.factorize(np.asarray(family))[0]
    alone = codes < 0
    codes[alone] = codes.max() + 1 + np.arange(alone.sum())
    return codes


def shuffle_within_site(
    positive: np.ndarray, site: np.ndarray, count: int, seed: int, family: ArrayLike | None = None
) -> np.ndarray:
    """`(count, subjects)` shuffles of the labels that keep each site's counts.

    Families trade labels as wholes, with families of the same size and sites, so relatives stay as alike as they were.
    """
    rng = np.random.default_rng([seed, 1])
    sites, families = pd.factorize(site)[0], family_codes(family, len(site))
    order = np.lexsort((sites, families))
    exchangeable: dict[tuple[int, ...], list[np.ndarray]] = {}
    for rows in np.split(order, np.cumsum(np.bincount(families))[:-1]):
        exchangeable.setdefault(tuple(sites[rows]), []).append(rows)
    shuffles = np.empty((count, len(site)), bool)
    for members in map(np.array, exchangeable.values()):
        donors = members[rng.permuted(np.tile(np.arange(len(members)), (count, 1)), axis=1)]
        order_in_family = np.argsort(sites[donors] + rng.random(donors.shape), axis=-1)
        shuffles[:, members] = positive[np.take_along_axis(donors, order_in_family, axis=-1)]
    return shuffles
