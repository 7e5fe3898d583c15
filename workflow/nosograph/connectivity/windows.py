"""Sliding-window correlations of every edge, as compiled kernels that never store a cohort's window series.

Windows lie along the last axis, so each inner loop is a vector operation. Kernels that call each other must share this
file: numba's cache notices edits only to the file of the function that it caches.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numba import njit

from nosograph.errors import InputError

CHUNK = 256  # windows at a time: a chunk's data stays in the processor's cache
_LANES = 32  # chunks are padded to a multiple, so that vector loops have no scalar remainder


class Chunk(NamedTuple):
    values: np.ndarray
    """``(regions, window, padded count)``: each window of each region, centred and of unit length or all zero."""
    size: int
    """The number of windows."""


def window_chunks(pieces: list[np.ndarray], window: int, step: int) -> Iterator[Chunk]:
    """One subject's windows, in order. None spans two pieces."""
    if window < 2 or step < 1:
        raise InputError(f"Expected a window of 2 or more and a step of 1 or more; received {window} and {step}.")
    offsets = np.cumsum([0, *map(len, pieces)])
    starts = np.concatenate([np.arange(a, b - window + 1, step) for a, b in zip(offsets, offsets[1:], strict=False)])
    series = np.ascontiguousarray(np.concatenate(pieces).T)
    for first in range(0, len(starts), CHUNK):
        chosen = starts[first : first + CHUNK]
        values = np.zeros((len(series), window, -(-len(chosen) // _LANES) * _LANES), np.float32)
        _standardise(series, chosen, values)
        yield Chunk(values, len(chosen))


@njit(cache=True, nogil=True, error_model="numpy")
def _standardise(series: np.ndarray, starts: np.ndarray, out: np.ndarray) -> None:
    regions, window, _ = out.shape
    for region in range(regions):
        x = series[region]
        for column, start in enumerate(starts):
            origin = x[start]  # measured from here, a constant window is exactly zero
            total = squares = 0.0
            for lag in range(window):
                value = x[start + lag] - origin
                total += value
                squares += value * value
            mean = total / window
            spread = squares - total * mean
            if spread > 0:
                scale = 1 / np.sqrt(spread)
                for lag in range(window):
                    out[region, lag, column] = (x[start + lag] - origin - mean) * scale


@njit(cache=True, nogil=True, fastmath={"contract"}, inline="always")
def _correlate(values: np.ndarray, i: int, j: int, start: np.ndarray, row: np.ndarray) -> None:
    """``row = start +`` the correlation of regions i and j in each window."""
    window = values.shape[1]
    for t in range(len(row)):
        row[t] = start[t]
    for k in range(0, window - 1, 2):
        for t in range(len(row)):
            row[t] += values[i, k, t] * values[j, k, t] + values[i, k + 1, t] * values[j, k + 1, t]
    if window % 2:
        for t in range(len(row)):
            row[t] += values[i, window - 1, t] * values[j, window - 1, t]


@njit(cache=True, nogil=True)
def _minus_mean_correlation(values: np.ndarray) -> np.ndarray:
    """Subtracting each window's mean over edges leaves their distances alone, and keeps single precision accurate."""
    regions, window, width = values.shape
    result = np.zeros(width, np.float32)
    for lag in range(window):
        total = np.zeros(width, np.float32)
        for region in range(regions):
            for t in range(width):
                total[t] += values[region, lag, t]
                result[t] += values[region, lag, t] ** 2
        for t in range(width):
            result[t] -= total[t] ** 2
    for t in range(width):
        result[t] /= regions * (regions - 1)
    return result


@njit(cache=True, nogil=True, fastmath={"contract"})
def add_edge_series(values: np.ndarray, weights: np.ndarray, out: np.ndarray, column: int) -> None:
    """Adds each edge's centred window series, times a weight for each window, to `out` from `column` on."""
    start = _minus_mean_correlation(values)
    row = np.empty_like(start)
    edge = 0
    for i in range(len(values)):
        for j in range(i + 1, len(values)):
            _correlate(values, i, j, start, row)
            target = out[edge, column:]
            for t in range(len(weights)):
                target[t] += weights[t] * row[t]
            edge += 1


@njit(cache=True, nogil=True, fastmath={"contract"})
def cluster_sums(values: np.ndarray, labelings: np.ndarray, n_clusters: int) -> np.ndarray:
    """``(labelings, clusters, padded count)``: the sum of each cluster's window series."""
    start = np.zeros(values.shape[2], np.float32)
    row = np.empty_like(start)
    sums = np.zeros((len(labelings), n_clusters, len(row)), np.float32)
    edge = 0
    for i in range(len(values)):
        for j in range(i + 1, len(values)):
            _correlate(values, i, j, start, row)
            for labeling in range(len(labelings)):
                cluster = labelings[labeling, edge]
                for t in range(len(row)):
                    sums[labeling, cluster, t] += row[t]
            edge += 1
    return sums
