"""The baselines that are not neural networks, with the settings of the paper's Table 3 in two dimensions."""

from typing import Self

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.neighbors import NeighborhoodComponentsAnalysis

from nosograph.embedding.span import Span


def nca(seed: int) -> NeighborhoodComponentsAnalysis:
    return NeighborhoodComponentsAnalysis(2, init="lda", max_iter=1000, tol=1e-4, random_state=seed)


def pca(seed: int) -> PCA:
    return PCA(2, random_state=seed)


def tsne(X: NDArray, seed: int) -> NDArray:
    """Positions of the given subjects. t-SNE cannot place any other."""
    return TSNE(perplexity=min(30, (len(X) - 1) / 3), random_state=seed).fit_transform(Span.of(X).coordinates(X))


class SupervisedUMAP:
    """UMAP guided by the diagnosis, run in the span of the training subjects, where distances are the same."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def fit(self, X: NDArray, y: NDArray) -> Self:
        from umap import UMAP  # compiles for many seconds

        self.span_ = Span.of(X)
        self.umap_ = UMAP(
            n_neighbors=min(10, len(X) - 1), n_epochs=1000, random_state=self.seed, n_jobs=1, compatibility_layout=True
        )
        self.umap_.fit(self.span_.coordinates(X), np.unique(y, return_inverse=True)[1])
        return self

    def transform(self, X: NDArray) -> NDArray:
        """The training set gets its fitted positions; any other subjects are placed without labels."""
        return self.umap_.transform(self.span_.coordinates(X))
