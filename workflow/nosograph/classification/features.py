"""From subjects to static networks, and from networks to features."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from nosograph.connectivity import (
    Subject,
    ahofc_from_pearson,
    clustering_coefficient,
    divisive_normalization,
    pearson,
    thofc_from_pearson,
)
from nosograph.errors import InputError

_FROM_PEARSON: dict[str, Callable[[Any], np.ndarray]] = {
    "pearson": np.asarray,
    "thofc": thofc_from_pearson,
    "ahofc": ahofc_from_pearson,
}
_VALUES_AT_ONCE = 2**20


def static_network(subject: Any, kind: str, has_series: bool = True) -> np.ndarray:
    """One subject's network, from time series or else from the Pearson matrix."""
    if kind not in _FROM_PEARSON:
        raise InputError(f"expected a network among {', '.join(_FROM_PEARSON)}, received '{kind}'")
    return _FROM_PEARSON[kind](pearson(subject) if has_series else subject)


def network_features(
    networks: np.ndarray, features: str, normalization: Mapping[str, float] | None = None, keep_diagonal: bool = False
) -> np.ndarray:
    """`(subjects, features)` from `(subjects, nodes, nodes)`: the upper triangle, or clustering coefficients."""
    if features not in ("edges", "clustering"):
        raise InputError(f"expected the features 'edges' or 'clustering', received '{features}'")
    rows, columns = np.triu_indices(networks.shape[1], 1)
    parts = []
    for batch in np.array_split(networks, min(len(networks), networks.size // _VALUES_AT_ONCE + 1)):
        batch = batch.astype(float)
        if normalization is not None:
            batch = divisive_normalization(batch, **normalization)
        parts.append(batch[:, rows, columns] if features == "edges" else clustering_coefficient(batch, keep_diagonal))
    return np.ascontiguousarray(np.concatenate(parts))


class _Stateless(TransformerMixin, BaseEstimator):
    def fit(self, X: Any, y: Any = None) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True


class StaticNetwork(_Stateless):
    """A list of subjects to `(subjects, regions, regions)`: `pearson`, `thofc` or `ahofc`."""

    def __init__(self, kind: str = "pearson") -> None:
        self.kind = kind

    def transform(self, X: Sequence[Subject]) -> np.ndarray:
        return np.array([static_network(subject, self.kind) for subject in X])


class NetworkFeatures(_Stateless):
    """Networks to `edges` or `clustering` features.

    `normalization` holds the arguments of `divisive_normalization`; `{}` applies it with its defaults.
    """

    def __init__(
        self, features: str = "edges", normalization: Mapping[str, float] | None = None, keep_diagonal: bool = False
    ) -> None:
        self.features = features
        self.normalization = normalization
        self.keep_diagonal = keep_diagonal

    def transform(self, X: np.ndarray) -> np.ndarray:
        return network_features(np.asarray(X), self.features, self.normalization, self.keep_diagonal)
