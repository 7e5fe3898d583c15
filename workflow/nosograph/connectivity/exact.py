"""Exact Ward clustering of edges. Their squared distances are a sum over subjects, and come from a Gram matrix."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor

import numpy as np
from scipy.linalg.blas import ssyrk

from nosograph.connectivity.sizes import BATCH_WINDOWS
from nosograph.connectivity.tree import EdgeTree
from nosograph.connectivity.ward import squared_distances, ward
from nosograph.connectivity.windows import CHUNK, Chunk, add_edge_series

METHOD = "exact Ward"


def summarise(chunks: Iterable[Chunk], edges: int, pool: Executor) -> np.ndarray:
    """Condensed squared distances between the edges' window series."""
    gram = np.zeros((edges, edges), np.float32, order="F")
    buffer = np.empty(edges * BATCH_WINDOWS, np.float32)
    for batch in _batches(chunks):
        columns = np.cumsum([0, *(chunk.size for chunk in batch)])
        series = buffer[: edges * columns[-1]].reshape(edges, -1)
        series.fill(0)
        fills = [
            pool.submit(add_edge_series, chunk.values, np.ones(chunk.size, np.float32), series, column)
            for chunk, column in zip(batch, columns, strict=False)
        ]
        for fill in fills:
            fill.result()
        gram = ssyrk(1.0, series.T, beta=1.0, c=gram, trans=1, lower=1, overwrite_c=1)
    return squared_distances(gram.T)


def build_tree(distances: np.ndarray, edges: int) -> EdgeTree:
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
