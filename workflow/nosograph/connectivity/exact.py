"""Exact Ward clustering of edges. Their squared distances are a sum over subjects, and come from a Gram matrix."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from itertools import combinations, repeat

import numpy as np

from nosograph.connectivity.sizes import BATCH_WINDOWS
from nosograph.connectivity.tree import EdgeTree
from nosograph.connectivity.ward import squared_distances, ward
from nosograph.connectivity.windows import CHUNK, Chunk, add_edge_series

METHOD = "exact Ward"
_TILE = 1024  # edges


def summarise(chunks: Iterable[Chunk], edges: int, pool: Executor) -> np.ndarray:
    """Condensed squared distances between the edges' window series."""
    gram = np.zeros((edges, edges), np.float32)
    spans = [slice(first, first + _TILE) for first in range(0, edges, _TILE)]
    tiles = [*combinations(spans, 2), *zip(spans, spans, strict=True)]

    def add_tile(series: np.ndarray, tile: tuple[slice, slice]) -> None:
        gram[tile] += series[tile[0]] @ series[tile[1]].T

    buffer = np.empty(edges * BATCH_WINDOWS, np.float32)
    for batch in _batches(chunks):
        columns = np.cumsum([0, *(chunk.size for chunk in batch)])
        series = buffer[: edges * columns[-1]].reshape(edges, -1)
        series.fill(0)
        values, weights = [chunk.values for chunk in batch], [np.ones(chunk.size, np.float32) for chunk in batch]
        list(pool.map(add_edge_series, values, weights, repeat(series), columns))
        list(pool.map(add_tile, repeat(series), tiles))
    return squared_distances(gram)


def build_tree(distances: np.ndarray, edges: int, pool: Executor) -> EdgeTree:
    return EdgeTree(np.arange(edges, dtype=np.uint32), *ward(distances, np.ones(edges)), METHOD)


def _batches(chunks: Iterable[Chunk]) -> Iterator[list[Chunk]]:
    batch: list[Chunk] = []
    for chunk in chunks:
        batch.append(chunk)
        if sum(member.size for member in batch) > BATCH_WINDOWS - CHUNK:
            yield batch
            batch = []
    if batch:
        yield batch
