"""Connectivity with a known two-dimensional truth: three Gaussians, mapped back through a cohort's UMAP."""

import warnings

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import Delaunay
from scipy.spatial.distance import cdist, pdist
from scipy.special import softmax
from scipy.stats import spearmanr

from nosograph.embedding.span import Span
from nosograph.errors import InputError

# `linear` is the paper's. It gives no centres for its second scenario: `nonlinear` bends the line by 45 degrees,
# keeps about the same ratios of distances, and changes their order.
CENTRES = {
    "linear": ((0.8, 0.8), (0.4, 0.4), (0.2, 0.2)),
    "nonlinear": ((0.8, 0.8), (0.4, 0.8), (-0.2, 0.2)),
}
POINTS = 100
CLUSTERS = np.repeat(["C1", "C2", "C3"], POINTS)

# An evenly filled ellipse reaches 2 standard deviations, so this keeps about 98% of a Gaussian inside it.
_SPREAD = 0.7


def draw_points(scenario: str, run: int, seed: int) -> NDArray:
    """One run's truth, (300, 2), in the order of `CLUSTERS`."""
    rng = np.random.default_rng([seed, list(CENTRES).index(scenario), run])
    return np.repeat(CENTRES[scenario], POINTS, axis=0) + rng.standard_normal((len(CLUSTERS), 2))


def fidelity(points: NDArray, mapped: NDArray) -> float:
    """Spearman correlation between the points' distances before and after an inverse."""
    return float(spearmanr(pdist(points), pdist(mapped)).statistic)


class CohortMap:
    """A cohort's two-dimensional UMAP, and two ways back from it.

    Both return coordinates in `span`, the span of the cohort; `span.edges` turns them into connectivity.
    """

    def __init__(self, X: NDArray, seed: int) -> None:
        if len(X) < 20:
            raise InputError(f"UMAP needs at least 20 subjects to map a cohort, and there are {len(X)}")
        from umap import UMAP  # compiles for many seconds

        self.span = Span.of(X)
        self.coordinates = self.span.coordinates(X)
        self.umap = UMAP(random_state=seed, transform_seed=seed, n_jobs=1, compatibility_layout=True).fit(
            self.coordinates
        )
        self.embedding = np.asarray(self.umap.embedding_, dtype=np.float64)

    def place(self, points: NDArray) -> NDArray:
        """Shift and scale the points, alike on both axes, to where the embedding has data."""
        narrowest = np.sqrt(np.linalg.eigvalsh(np.cov(self.embedding.T))[0])
        centred = points - points.mean(axis=0)
        return self.embedding.mean(axis=0) + centred * (_SPREAD * narrowest / centred.std())

    def share_inside(self, placed: NDArray) -> float:
        """The share of points within the embedding's convex hull."""
        return float(np.mean(Delaunay(self.embedding).find_simplex(placed) >= 0))

    def invert(self, placed: NDArray, inverse: str) -> NDArray:
        """`umap` is umap-learn's own inverse. `smooth` is Gaussian kernel regression, with Scott's bandwidth."""
        if inverse == "umap":
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", module="umap")
                return self.umap.inverse_transform(placed)
        variance = self.embedding.var(axis=0).mean() * len(self.embedding) ** (-1 / 3)
        weights = softmax(cdist(placed, self.embedding, "sqeuclidean") / (-2 * variance), axis=1)
        return (weights @ self.coordinates).astype(np.float32)
