"""Any model of the catalogue behind one call."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nosograph.embedding import baselines
from nosograph.embedding.catalogue import MODELS, VARIANTS

# The networks' maps have a natural unit: the prior's standard deviation, which is also the margin of the m=1 rows.
COLLAPSED_SPREAD = 0.05


class Positions(NamedTuple):
    """Means and posterior variances, each (subjects, 2). Models without a posterior have variance 0."""

    mean: NDArray
    variance: NDArray


@dataclass(frozen=True)
class Fitted:
    name: str
    estimator: Any
    """None for t-SNE, which cannot place other subjects."""
    training: Positions

    def place(self, X: NDArray) -> Positions:
        return _place(self.estimator, X)

    @property
    def history(self) -> dict[str, NDArray]:
        return getattr(self.estimator, "history_", {})

    @property
    def collapsed(self) -> bool:
        """Whether the training subjects lie all but on one point."""
        spread = np.sqrt(self.training.mean.var(axis=0).sum())
        return bool(spread < (COLLAPSED_SPREAD if MODELS[self.name].family == "neural" else 1e-9))


def fit_model(name: str, X: NDArray, y: NDArray, seed: int, **training: Any) -> Fitted:
    """`training` holds the networks' architecture, setting, epochs and device."""
    if name == "tsne":
        return Fitted(name, None, _certain(baselines.tsne(X, seed)))
    estimator: Any
    if MODELS[name].family == "neural":
        from nosograph.embedding.vae import DiagnosticVAE, SemiSupervisedVAE  # seconds that other jobs are spared

        if name == "svae":
            estimator = SemiSupervisedVAE(seed=seed, **training)
        else:
            estimator = DiagnosticVAE(*VARIANTS[name], seed=seed, **training)
    else:
        estimator = {"supervised_umap": baselines.SupervisedUMAP, "nca": baselines.nca, "pca": baselines.pca}[name](
            seed
        )
    return Fitted(name, estimator, _place(estimator.fit(X, y), X))


def derived_seed(*parts: int) -> int:
    """A seed for one fold or run, whatever job it falls in."""
    return int(np.random.SeedSequence(parts).generate_state(1)[0] >> 1)


def _place(estimator: Any, X: NDArray) -> Positions:
    return Positions(*estimator.posterior(X)) if hasattr(estimator, "posterior") else _certain(estimator.transform(X))


def _certain(mean: NDArray) -> Positions:
    return Positions(mean, np.zeros_like(mean))
