"""The evidence on how groups lie relative to each other, and the rule for stating an ordering."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from nosograph.stats.group_distances import GroupDistances

ALPHA = 0.05
RULE = (
    "One pair of groups is said to lie further apart than another only if the omnibus permutation test rejects at "
    "0.05, the Bonferroni-corrected bootstrap interval of the difference between their model-free distances excludes "
    "zero, and the held-out FID at equal group sizes agrees in sign. No ordering rests on groups that share no site."
)


@dataclass(frozen=True)
class Evidence:
    """The model-free results. Pairs are numbered in `itertools.combinations` order of the groups."""

    omnibus_p_value: float
    distances: pd.DataFrame
    """A row a pair: distance, distance_low, distance_high (95%), p_value, p_bonferroni, share_site."""
    differences: pd.DataFrame
    """A row for each two pairs, the larger first: larger, smaller, difference, low, high, share_site, supported."""


def weigh_evidence(model: GroupDistances, permutations: int, seed: int) -> Evidence:
    """The first two conditions of `RULE`; `supported` marks the differences that meet both."""
    comparisons = max(len(list(combinations(np.flatnonzero(model.share_site), 2))), 1)
    draws = model.bootstrap(min(max(2000, 500 * comparisons), 20000), seed)
    low, high = np.quantile(draws, [ALPHA / 2, 1 - ALPHA / 2], axis=0)
    p_values = model.p_values(permutations, seed)
    distances = pd.DataFrame(
        {
            "distance": model.distances,
            "distance_low": low,
            "distance_high": high,
            "p_value": p_values,
            "p_bonferroni": np.minimum(p_values * model.share_site.sum(), 1),
            "share_site": model.share_site,
        }
    )
    larger, smaller = np.transpose(list(combinations(np.argsort(-model.distances, kind="stable"), 2)))
    tail = ALPHA / 2 / comparisons
    low, high = np.quantile(draws[:, larger] - draws[:, smaller], [tail, 1 - tail], axis=0)
    omnibus = model.omnibus_p_value(permutations, seed)
    share_site = model.share_site[larger] & model.share_site[smaller]
    differences = pd.DataFrame(
        {
            "larger": larger,
            "smaller": smaller,
            "difference": model.distances[larger] - model.distances[smaller],
            "low": low,
            "high": high,
            "share_site": share_site,
            "supported": share_site & (low > 0) & (omnibus < ALPHA),
        }
    )
    return Evidence(omnibus, distances, differences)


def state_ordering(differences: pd.DataFrame, equal_size_fid: NDArray) -> pd.DataFrame:
    """Adds the last condition of `RULE`: `fid_agrees`, and `stated` where all three hold. A NaN FID never agrees."""
    agrees = equal_size_fid[differences["larger"]] > equal_size_fid[differences["smaller"]]
    return differences.assign(fid_agrees=agrees, stated=differences["supported"] & agrees)


def pair_names(groups: Sequence[str]) -> list[str]:
    return [f"{a}–{b}" for a, b in combinations(groups, 2)]


def paired_t_tests(fid: NDArray, names: Sequence[str]) -> pd.DataFrame:
    """The paper's analysis of FIDs, (folds or runs, pairs): each two pairs, Bonferroni-corrected, with 95% limits."""
    rows = []
    for first, second in combinations(range(len(names)), 2):
        differences = fid[:, first] - fid[:, second]
        differences = differences[np.isfinite(differences)]
        row = {"first": names[first], "second": names[second], "n": len(differences)}
        if len(differences) > 1 and differences.std() > 1e-9 * abs(differences.mean()):
            test = stats.ttest_1samp(differences, 0)
            low, high = test.confidence_interval()
            row |= {"difference": differences.mean(), "low": low, "high": high, "t": test.statistic, "p": test.pvalue}
        rows.append(row)
    table = pd.DataFrame(rows, columns=["first", "second", "n", "difference", "low", "high", "t", "p"])
    return table.assign(p_bonferroni=np.minimum(table.pop("p") * len(table), 1))


def scale_to_line(squared_distances: NDArray, groups: int) -> NDArray:
    """Classical one-dimensional scaling of pairs' squared distances. The first group lies on the left."""
    matrix = np.zeros((groups, groups))
    matrix[np.triu_indices(groups, 1)] = np.maximum(squared_distances, 0)
    centring = np.eye(groups) - 1 / groups
    values, vectors = np.linalg.eigh(centring @ (matrix + matrix.T) @ centring / -2)
    line = vectors[:, -1] * np.sqrt(max(values[-1], 0))
    return line if line[0] <= 0 else -line
