"""dHOFC as a scikit-learn transformer."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from nosograph.connectivity.clustering import cluster_edges
from nosograph.connectivity.dynamic import dynamic_networks
from nosograph.connectivity.subject import Subject


class DynamicHOFC(TransformerMixin, BaseEstimator):
    """Dynamic high-order connectivity: correlations between clusters of edges that fluctuate together.

    Parameters
    ----------
    window, step
        The length of the sliding window and the distance between windows, in volumes.
    n_clusters
        The number of edge clusters.

    Attributes
    ----------
    labels_
        A cluster for each edge, in ``numpy.triu_indices(regions, 1)`` order.
    tree_
        The whole hierarchy; ``tree_.method`` says whether Ward's linkage was exact.
    """

    def __init__(self, window: int = 10, n_clusters: int = 50, step: int = 1) -> None:
        self.window = window
        self.n_clusters = n_clusters
        self.step = step

    def fit(self, X: Sequence[Subject], y: object = None) -> Self:
        """Clusters the edges on these subjects. Labels are ignored."""
        (self.tree_,) = cluster_edges(X, np.zeros(len(X), int), [()], self.window, self.step)
        self.labels_ = self.tree_.cut(self.n_clusters)
        return self

    def transform(self, X: Sequence[Subject]) -> np.ndarray:
        """``(subjects, clusters, clusters)`` networks with a unit diagonal."""
        check_is_fitted(self)
        return np.stack([dynamic_networks(subject, self.labels_[None], self.window, self.step)[0] for subject in X])
