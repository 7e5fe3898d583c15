"""Cross-validation of any pipeline, on the true labels and on shuffled ones at once."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Protocol, Self

import numpy as np

from nosograph.harmonization import SiteDesign


class Model(Protocol):
    """A fitted pipeline that scores new subjects, and that is nothing but arrays and plain values."""

    def score(self, subjects: Sequence[Any], design: SiteDesign) -> np.ndarray: ...

    def harmonizes(self, site: np.ndarray) -> np.ndarray:
        """Which subjects of these sites ComBat adjusts."""

    def edge_weights(self) -> np.ndarray:
        """What each edge between regions adds to the score; empty where the pipeline cannot tell."""

    def to_state(self) -> dict[str, Any]: ...

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self: ...


@dataclass(frozen=True)
class Split:
    """The folds that are held out. A subject of fold -1, of the reference group, is neither trained on nor scored."""

    folds: np.ndarray
    held_out: tuple[int, ...] = ()
    repeat: int = 0

    @property
    def test(self) -> np.ndarray:
        return np.isin(self.folds, self.held_out)

    @property
    def train(self) -> np.ndarray:
        return (self.folds >= 0) & ~self.test

    def holding_out(self, fold: int) -> "Split":
        return Split(self.folds, tuple(sorted((*self.held_out, fold))), self.repeat)


@dataclass(frozen=True)
class Fit:
    """What one split gives. All but `scores` is for the true labels."""

    model: Model
    scores: np.ndarray
    """`(labelings, test subjects)`"""
    predicted: np.ndarray
    details: dict[str, Any] = field(default_factory=dict)
    """The choices made in this fold, for the table of folds."""


class Learner(ABC):
    """A pipeline together with its subjects' label-free inputs."""

    @abstractmethod
    def fit(self, split: Split, labelings: np.ndarray) -> Fit:
        """Fit on the split's training subjects for each row of `labelings`, `(labelings, subjects)` booleans."""

    def cross_validate(self, whole: Split, labelings: np.ndarray, threads: int = 1) -> Iterator[Fit]:
        """The fit of each fold in turn."""
        with ThreadPoolExecutor(threads) as pool:
            yield from pool.map(lambda fold: self.fit(whole.holding_out(fold), labelings), range(whole.folds.max() + 1))

    def out_of_fold_scores(self, whole: Split, labelings: np.ndarray, threads: int = 1) -> np.ndarray:
        """`(labelings, subjects)` scores; NaN for the reference group."""
        scores = np.full(labelings.shape, np.nan)
        for fold, fit in enumerate(self.cross_validate(whole, labelings, threads)):
            scores[:, whole.folds == fold] = fit.scores
        return scores
