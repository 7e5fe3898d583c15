"""Rank correlations between positions on a map and clinical scores."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

AXES = ("spectrum", "z1", "z2")
OVERALL, WITHIN = "all subjects", "within groups"
_FEWEST = 8


def score_correlations(positions: pd.DataFrame, scores: pd.DataFrame, groups: Sequence[str]) -> pd.DataFrame:
    """Spearman's rho of each score with each axis: overall, within groups pooled, and in each group.

    Rows of `positions` (with `diagnosis`) and `scores` match. Too few or constant scores give NaN.
    """
    rows = []
    for score in scores:
        known = positions.assign(score=scores[score].to_numpy()).dropna(subset="score")
        subsets = [(OVERALL, known), (WITHIN, known), *((name, known[known["diagnosis"] == name]) for name in groups)]
        for among, subjects in subsets:
            strata = subjects["diagnosis"] if among == WITHIN else np.zeros(len(subjects))
            values = subjects[[*AXES, "score"]].groupby(strata)
            ranks = (values.rank() / (values.transform("count") + 1)) - 0.5
            for axis in AXES:
                row = {"score": score, "among": among, "axis": axis, "n": len(ranks)}
                rows.append(row | _correlate(ranks[axis], ranks["score"], values.ngroups))
    return pd.DataFrame(rows, columns=["score", "among", "axis", "n", "rho", "rho_low", "rho_high", "p_value"])


def _correlate(first: pd.Series, second: pd.Series, strata: int) -> dict[str, float]:
    n = len(first) - strata + 1
    if n < _FEWEST or first.nunique() < 2 or second.nunique() < 2:
        return {}
    rho = float(np.clip(np.corrcoef(first, second)[0, 1], -1 + 1e-12, 1 - 1e-12))
    # Fisher's interval, with Bonett and Wright's variance for ranks
    low, high = np.tanh(np.arctanh(rho) + np.array([-1.96, 1.96]) * np.sqrt((1 + rho**2 / 2) / (n - 3)))
    p_value = 2 * stats.t.sf(abs(rho) * np.sqrt((n - 2) / (1 - rho**2)), n - 2)
    return {"rho": rho, "rho_low": low, "rho_high": high, "p_value": p_value}
