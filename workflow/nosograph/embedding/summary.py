"""From the folds' fits of a model to its held-out map and FIDs, and to the edges that shape the map."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nosograph.embedding.positions import Positions
from nosograph.stats.frechet import equal_size_fid, fid_interval, pairwise_fid


def position_table(positions: Positions) -> pd.DataFrame:
    (z1, z2), (var1, covariance, _, var2) = positions.mean.T, positions.covariance.reshape(-1, 4).T
    return pd.DataFrame({"z1": z1, "z2": z2, "var_z1": var1, "var_z2": var2, "cov_z1_z2": covariance})


def pair_table(groups: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(combinations(groups, 2), columns=["group_a", "group_b"])


def fid_table(held_out: Positions, group: NDArray, seed: int) -> pd.DataFrame:
    """A row for each pair of groups."""
    members = [np.flatnonzero(group == code) for code in range(group.max() + 1)]
    arguments = held_out.mean, members, held_out.covariance
    low, high = fid_interval(*arguments, seed)
    return pd.DataFrame(
        {
            "fid": pairwise_fid(*arguments),
            "fid_low": low,
            "fid_high": high,
            "fid_equal_size": equal_size_fid(*arguments, seed),
        }
    )


def fid_by_fold(held_out: Positions, group: NDArray, folds: NDArray) -> NDArray:
    """The paper's analysis, (folds, pairs). NaN where a fold holds nobody of a group."""
    pairs = list(combinations(range(group.max() + 1), 2))
    fid = np.full((folds.max() + 1, len(pairs)), np.nan)
    for fold, index in np.ndindex(fid.shape):
        members = [np.flatnonzero((group == code) & (folds == fold)) for code in pairs[index]]
        if all(map(len, members)):
            (fid[fold, index],) = pairwise_fid(held_out.mean, members, held_out.covariance)
    return fid


def relevance_table(sums: NDArray, counts: NDArray, groups: Sequence[str], regions: Sequence[str]) -> pd.DataFrame:
    """Edges by falling relevance, from the folds' sums, (folds, groups, edges), over `counts` subjects a group.

    `relevance` is the mean over groups; `folds_agreeing` is the share of folds in which it has the same sign.
    """
    by_group = sums.sum(axis=0) / counts[:, None]
    overall = by_group.mean(axis=0)
    first, second = np.asarray(regions)[np.array(np.triu_indices(len(regions), 1))]
    table = pd.DataFrame(
        {
            "region_a": first,
            "region_b": second,
            "relevance": overall,
            "folds_agreeing": ((sums / counts[:, None]).sum(axis=1) * overall > 0).mean(axis=0),
            **{f"relevance_{name}": values for name, values in zip(groups, by_group, strict=True)},
        }
    )
    return table.sort_values("relevance", ascending=False, kind="stable", ignore_index=True)
