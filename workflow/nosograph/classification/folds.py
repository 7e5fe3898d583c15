"""Which fold holds each subject out."""

from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from nosograph.errors import InputError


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


def study_folds(subjects: pd.DataFrame, scheme: int | str, repeats: int = 1, seed: int = 0) -> np.ndarray:
    """`(repeats, subjects)` folds, numbered from 0, for a table of diagnosis, site and perhaps family."""
    family = family_codes(subjects.get("family"), len(subjects))
    if scheme == "loo":
        folds = family[None]
    elif scheme == "site":
        folds = pd.factorize(subjects["site"], sort=True)[0][None]
        split = subjects[pd.Series(folds[0], subjects.index).groupby(family).transform("nunique") > 1]
        if len(split):
            raise InputError(f"folds: leaving one site out would split the family '{split['family'].iloc[0]}'")
    else:
        draws = [[seed, 0, repeat] for repeat in range(repeats)]
        folds = np.array(
            [stratified_folds(subjects["diagnosis"], subjects["site"], int(scheme), d, family) for d in draws]
        )
        if folds.max() + 1 < int(scheme):
            raise InputError(f"folds: {family.max() + 1} families cannot fill {scheme} folds")
    for group, rows in subjects.groupby("diagnosis").indices.items():
        if (folds[:, rows] == folds[:, rows[:1]]).all(axis=1).any():
            raise InputError(f"folds: all of '{group}' falls into one fold, whose model would never see that group")
    return folds


def held_out_sets(n_folds: int, nested: bool) -> list[tuple[int, ...]]:
    """The training sets of a study, by the folds they leave out: none, each one, and for inner folds each pair."""
    return [held_out for size in range(3 if nested else 2) for held_out in combinations(range(n_folds), size)]
