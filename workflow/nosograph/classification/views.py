"""The ways in which the recommended pipeline looks at a subject. None sees a label."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nosograph.connectivity import pearson
from nosograph.connectivity.subject import segments
from nosograph.errors import InputError

TANGENT_SHRINKAGE = {"tangent_light": 0.005, "tangent_medium": 0.15, "tangent_heavy": 0.8}
CONNECTIVITY_VIEWS = ("pearson", *TANGENT_SHRINKAGE)
_CHANGE_SHRINKAGE = 0.4
_BANDS = 8
_MATRICES_AT_ONCE = 16


def _changes(runs: list[np.ndarray]) -> np.ndarray:
    """The logarithm of the correlation of changes between volumes, which stresses the faster fluctuations."""
    correlation = _unit_diagonal(pearson([np.diff(run, axis=0) for run in runs]))
    return _upper(_of_eigenvalues(_shrunk(correlation, _CHANGE_SHRINKAGE), np.log))


def _lead(runs: list[np.ndarray]) -> np.ndarray:
    """How much each region leads each other one, by one volume."""
    lagged = sum(run[:-1].T @ run[1:] for run in runs) / sum(len(run) - 1 for run in runs)
    return _upper(lagged - np.transpose(lagged), diagonal=False)


def _spectrum(runs: list[np.ndarray]) -> np.ndarray:
    """Each region's log share of power in equal bands up to the Nyquist frequency."""
    power = np.zeros((_BANDS, runs[0].shape[1]))
    for run in runs:
        width = -(-len(run) // (2 * _BANDS))
        spectrum = np.abs(np.fft.rfft(run, 2 * _BANDS * width, axis=0)[1:]) ** 2
        power += spectrum.reshape(_BANDS, width, -1).mean(axis=1)
    return np.log(power / np.maximum(power.sum(axis=0), 1e-30) + 1e-6).ravel()


SERIES_VIEWS: dict[str, Callable[[list[np.ndarray]], np.ndarray]] = {
    "changes": _changes,
    "lead": _lead,
    "spectrum": _spectrum,
}


@dataclass(frozen=True)
class Descriptions:
    """What the views need of some subjects, computed once for all folds."""

    correlations: np.ndarray
    of_series: dict[str, np.ndarray]

    @classmethod
    def of(cls, subjects: Iterable[Any], views: Sequence[str], has_series: bool) -> "Descriptions":
        correlations = []
        of_series: dict[str, list[np.ndarray]] = {view: [] for view in views if view in SERIES_VIEWS}
        for subject in subjects:
            correlations.append(_unit_diagonal(pearson(subject) if has_series else subject).astype(np.float32))
            runs = _standardised(segments(subject)) if of_series else []
            for view, rows in of_series.items():
                rows.append(SERIES_VIEWS[view](runs).astype(np.float32))
        return cls(np.array(correlations), {view: np.array(rows) for view, rows in of_series.items()})

    def whitening(self, view: str, train: np.ndarray) -> np.ndarray | None:
        """What a tangent view learns: the inverse square root of the training subjects' mean shrunk correlation."""
        if view not in TANGENT_SHRINKAGE:
            return None
        shrinkage = TANGENT_SHRINKAGE[view]
        mean = _shrunk(self.correlations[train].mean(axis=0, dtype=float), shrinkage)
        return _of_eigenvalues(mean, lambda values: np.maximum(values, shrinkage) ** -0.5)

    def features(self, view: str, whitening: np.ndarray | None) -> np.ndarray:
        if view in self.of_series:
            return self.of_series[view]
        if whitening is None:
            return _upper(self.correlations, diagonal=False)
        shrinkage = TANGENT_SHRINKAGE[view]
        floor = shrinkage / len(whitening)  # binds only for a matrix that is not a valid correlation
        parts = []
        for start in range(0, len(self.correlations), _MATRICES_AT_ONCE):
            batch = _shrunk(self.correlations[start : start + _MATRICES_AT_ONCE].astype(float), shrinkage)
            logarithms = _of_eigenvalues(whitening @ batch @ whitening, lambda w: np.log(np.maximum(w, floor)))
            parts.append(_upper(logarithms).astype(np.float32))
        return np.concatenate(parts)


def on_edges(view: str, weights: np.ndarray, regions: int) -> np.ndarray:
    """A view's weights for standardised, undirected edges; zero for views that describe something else."""
    rows, columns = np.triu_indices(regions)
    if view in ("lead", "spectrum"):
        return np.zeros(len(rows) - regions)
    return (weights if view == "pearson" else weights[rows < columns]) / np.sqrt(len(weights))


def _standardised(pieces: list[np.ndarray]) -> list[np.ndarray]:
    runs = [piece - piece.mean(axis=0) for piece in pieces if len(piece) > 3]
    if not runs:
        raise InputError("a subject has no 4 volumes in a row")
    return [run / np.maximum(run.std(axis=0), 1e-30) for run in runs]


def _unit_diagonal(matrix: np.ndarray) -> np.ndarray:
    if np.ndim(matrix) != 2 or len(matrix) != len(matrix[0]):
        raise InputError(f"expected a square correlation matrix, received the shape {np.shape(matrix)}")
    return np.where(np.eye(len(matrix), dtype=bool), 1.0, matrix)


def _shrunk(matrices: np.ndarray, shrinkage: float) -> np.ndarray:
    return (1 - shrinkage) * matrices + shrinkage * np.eye(matrices.shape[-1])


def _of_eigenvalues(matrices: np.ndarray, function: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    values, vectors = np.linalg.eigh(matrices)
    return (vectors * function(values)[..., None, :]) @ vectors.swapaxes(-1, -2)


def _upper(matrices: np.ndarray, diagonal: bool = True) -> np.ndarray:
    return np.ascontiguousarray(matrices[..., *np.triu_indices(matrices.shape[-1], 0 if diagonal else 1)])
