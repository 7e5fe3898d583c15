"""Performance of out-of-fold scores, with intervals and tests."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from nosograph.classification.folds import family_codes
from nosograph.errors import InputError

RESAMPLES = 2000
FEWEST_FOR_INTERVAL = 5
SIGNIFICANCE = 0.05


def auc(
    positive: ArrayLike, scores: ArrayLike, site: ArrayLike | None = None, weights: np.ndarray | None = None
) -> np.ndarray:
    """The share of positive-negative pairs in the right order, ties counting half; NaN without any pair.

    With `site`, only pairs from one site count. `weights`, `(..., subjects)`, give one value for each leading index.
    """
    positive, scores = np.asarray(positive), np.asarray(scores)
    if positive.dtype != bool and not np.isin(positive, (0, 1)).all():
        raise InputError("expected labels that are true or 1 for the positive class, and false or 0 for the other")
    positive = positive.astype(bool)
    weights = np.ones(len(scores)) if weights is None else weights
    site = np.zeros(len(scores)) if site is None else np.asarray(site)
    right = pairs = np.zeros(weights.shape[:-1])
    for name in np.unique(site):
        rows = np.flatnonzero(site == name)
        rows = rows[np.argsort(scores[rows])]
        ties = np.unique(scores[rows], return_index=True)[1]
        cases, controls = (
            np.add.reduceat(weights[..., rows] * mask, ties, axis=-1) for mask in (positive[rows], ~positive[rows])
        )
        right = right + (cases * (controls.cumsum(axis=-1) - controls / 2)).sum(axis=-1)
        pairs = pairs + cases.sum(axis=-1) * controls.sum(axis=-1)
    with np.errstate(invalid="ignore"):
        return right / pairs


def resampled_auc(positive: np.ndarray, scores: np.ndarray, site: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The within-site AUC under each row of `weights`, averaged over the repeats in `scores`.

    Resampling a handful of subjects shows too little spread, so then only row 0, the sample itself, has a value.
    """
    values = np.mean([auc(positive, repeat, site, weights) for repeat in scores], axis=0)
    if min(np.isin(site[group], site[~group]).sum() for group in (positive, ~positive)) < FEWEST_FOR_INTERVAL:
        values[1:] = np.nan
    return values


@dataclass(frozen=True)
class Bootstrap:
    """Resamples of the subjects, or of families, shared by all pipelines. Row 0 is the sample itself."""

    positive: np.ndarray
    site: np.ndarray
    weights: np.ndarray

    @classmethod
    def draw(cls, positive: np.ndarray, site: ArrayLike, seed: int, family: ArrayLike | None = None) -> "Bootstrap":
        families = family_codes(family, len(positive))
        count = families.max() + 1
        drawn = np.random.default_rng([seed, 2]).multinomial(count, np.full(count, 1 / count), RESAMPLES)
        weights = np.vstack([np.ones(count), drawn])[:, families]
        return cls(positive, pd.factorize(np.asarray(site))[0], weights)

    def measure(self, scores: np.ndarray, predicted: np.ndarray) -> dict[str, np.ndarray]:
        """Each metric in each resample, averaged over the repeats of `(repeats, subjects)` results."""
        cases, controls = (self.weights @ mask[:, None] for mask in (self.positive, ~self.positive))
        hits, alarms = (self.weights @ (predicted & mask).T for mask in (self.positive, ~self.positive))
        with np.errstate(invalid="ignore"):
            return {
                "auc": resampled_auc(self.positive, scores, np.zeros_like(self.site), self.weights),
                "auc_within_site": resampled_auc(self.positive, scores, self.site, self.weights),
                "f1": (2 * hits / (hits + alarms + cases)).mean(axis=1),
                "balanced_accuracy": (hits / cases + 1 - alarms / controls).mean(axis=1) / 2,
            }


def with_intervals(resampled: Mapping[str, np.ndarray]) -> dict[str, float]:
    """NAME, NAME_low and NAME_high: each estimate with its 95% percentile interval."""
    summary: dict[str, float] = {}
    for name, values in resampled.items():
        defined = values[1:][np.isfinite(values[1:])]
        low, high = np.percentile(defined, [2.5, 97.5]) if len(defined) else (np.nan, np.nan)
        summary |= {name: float(values[0]), f"{name}_low": float(low), f"{name}_high": float(high)}
    return summary


def within_site_aucs(labelings: np.ndarray, scores: np.ndarray, site: ArrayLike) -> np.ndarray:
    """One AUC for each row of `(labelings, subjects)` labels and of the scores of the models fitted to them."""
    codes = pd.factorize(np.asarray(site))[0]
    return np.array([auc(*pair, codes) for pair in zip(labelings, scores, strict=True)])


def permutation_p_value(aucs: np.ndarray) -> float:
    """How often the AUC of the true labels, which comes first, is reached. NaN without shuffles or without an AUC."""
    return float(np.mean(aucs >= aucs[0] - 1e-12)) if len(aucs) > 1 and np.isfinite(aucs[0]) else np.nan


def corrected_t_test(differences: np.ndarray, n_folds: int) -> dict[str, float]:
    """Nadeau and Bengio's test of paired differences over folds, whose training sets overlap."""
    mean, freedom = float(differences.mean()), len(differences) - 1
    error = np.sqrt(differences.var(ddof=1) * (1 / len(differences) + 1 / (n_folds - 1)))
    margin = stdtrit(freedom, 0.975) * error
    p_value = 2 * stdtr(freedom, -abs(mean) / error)
    return {"difference": mean, "low": mean - margin, "high": mean + margin, "p_value": p_value}


def holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
