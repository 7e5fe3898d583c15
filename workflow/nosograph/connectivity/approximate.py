"""Ward clustering for atlases whose edge-by-edge matrix would not fit in memory.

Each window is added, with a random sign, to one of a fixed number of columns: a count sketch, which preserves the
edges' distances on average and is again a sum over subjects. k-means then forms many small clusters of the sketched
edges, and Ward's linkage joins those.
"""

import zlib
from collections.abc import Iterable
from concurrent.futures import Executor

import numpy as np
from scipy.sparse import csr_array

from nosograph.connectivity.sizes import SKETCH_COLUMNS, SMALL_CLUSTERS
from nosograph.connectivity.tree import EdgeTree
from nosograph.connectivity.ward import squared_distances, ward
from nosograph.connectivity.windows import Chunk, add_edge_series

_ITERATIONS = 4
_EDGES_PER_SMALL_CLUSTER = 2  # at least, on average
_ROWS = 2048  # edges assigned at a time


def summarise(chunks: Iterable[Chunk], edges: int, pool: Executor) -> np.ndarray:
    """The ``(edges, columns)`` sketch of the edges' window series."""
    sketch = np.zeros((edges, SKETCH_COLUMNS), np.float32)
    for chunk in chunks:
        # Seeded by the data, a subject's projection does not depend on who else is in the cohort.
        random = np.random.default_rng(zlib.crc32(chunk.values.data))
        signs = random.choice(np.array([-1, 1], np.float32), chunk.size)
        add_edge_series(chunk.values, signs, sketch, int(random.integers(SKETCH_COLUMNS - chunk.size + 1)))
    return sketch


def build_tree(sketch: np.ndarray, edges: int, pool: Executor) -> EdgeTree:
    count = min(SMALL_CLUSTERS, -(-edges // _EDGES_PER_SMALL_CLUSTER))
    sketch -= sketch.mean(axis=0)
    centres = sketch[np.sort(np.random.default_rng(0).choice(edges, count, replace=False))]
    for _ in range(_ITERATIONS):
        nearest = _nearest_centres(sketch, centres, pool)
        _, leaves, sizes = np.unique(nearest, return_inverse=True, return_counts=True)
        centres = csr_array((1 / sizes[leaves], (leaves, np.arange(edges))), dtype=np.float32) @ sketch
    method = (
        f"approximate Ward (window series sketched to {SKETCH_COLUMNS} dimensions, "
        f"k-means into at most {count} small clusters, then Ward)"
    )
    return EdgeTree(leaves.astype(np.uint32), *ward(squared_distances(centres @ centres.T), sizes), method)


def _nearest_centres(points: np.ndarray, centres: np.ndarray, pool: Executor) -> np.ndarray:
    half_norms = np.einsum("ij,ij->i", centres, centres) / 2

    def assign(row: int) -> np.ndarray:
        return (points[row : row + _ROWS] @ centres.T - half_norms).argmax(axis=1)

    return np.concatenate(list(pool.map(assign, range(0, len(points), _ROWS))))
