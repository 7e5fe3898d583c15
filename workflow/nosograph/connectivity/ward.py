"""Ward's linkage by the nearest-neighbour chain, on a square matrix that is read and written by rows only.

The usual update writes a column after each merge, which misses the processor's cache at every entry. Here a row
catches up with the merges that it missed when it is next visited: Lance and Williams's formula needs only that row.
"""

import numpy as np
from numba import njit

_TILE = 64
_FAR = np.int32(np.iinfo(np.int32).max)


def ward(condensed: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An `EdgeTree`'s merges and costs, from condensed squared distances between clusters of the given sizes."""
    weights = np.array(sizes, dtype=np.float32)
    costs = np.empty((len(weights), len(weights)), np.float32)
    _fill_costs(condensed, weights, costs)
    merges, heights = _merge_all(costs, weights)
    order = np.argsort(heights, kind="stable")
    return merges[order], heights[order]


@njit(cache=True, nogil=True)
def squared_distances(gram: np.ndarray) -> np.ndarray:
    """Condensed squared distances, in the order of SciPy's `pdist`, from the upper triangle of a Gram matrix."""
    n = len(gram)
    norms = np.diag(gram).astype(np.float64)
    condensed = np.empty(n * (n - 1) // 2, np.float32)
    position = 0
    for i in range(n):
        products, others, row = gram[i, i + 1 :], norms[i + 1 :], condensed[position:]
        for j in range(len(products)):
            row[j] = max(0.0, norms[i] + others[j] - 2.0 * products[j])
        position += len(products)
    return condensed


@njit(cache=True, nogil=True, error_model="numpy")
def _fill_costs(condensed: np.ndarray, sizes: np.ndarray, costs: np.ndarray) -> None:
    n = len(sizes)
    position = 0
    for top in range(0, n, _TILE):
        bottom = min(top + _TILE, n)
        for i in range(top, bottom):
            costs[i, i] = 0
            row, others, distances = costs[i, i + 1 :], sizes[i + 1 :], condensed[position:]
            for j in range(len(row)):
                row[j] = distances[j] * (sizes[i] * others[j] / (sizes[i] + others[j]))
            position += len(row)
        for j in range(top, n):
            for i in range(top, min(bottom, j)):
                costs[j, i] = costs[i, j]


@njit(cache=True, nogil=True, error_model="numpy", inline="always")
def _merged_cost(to_a: float, to_b: float, between: float, a: float, b: float, own: float) -> float:
    """Lance and Williams: the cost of joining a cluster of size `own` to the union of two of sizes `a` and `b`."""
    return abs(((a + own) * to_a + (b + own) * to_b - own * between) / (a + b + own))  # abs: rounding near zero


@njit(cache=True, nogil=True)
def _nearest(row: np.ndarray, blocked: np.ndarray) -> int:
    """The cheapest entry that is not blocked, or -1. Non-negative floats order as their bits do, which vectorises."""
    bits = row.view(np.int32)
    best = _FAR
    for j in range(len(bits)):
        best = min(best, np.int32(bits[j] | blocked[j]))
    if best != _FAR:
        for j in range(len(bits)):
            if bits[j] == best and not blocked[j]:
                return j
    return -1


@njit(cache=True, nogil=True, error_model="numpy")
def _merge_all(costs: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    n = len(sizes)
    merges = np.empty((n - 1, 2), np.uint32)
    history = np.empty((n - 1, 3), np.float32)  # each merge's cost and two sizes
    heights = np.empty(n - 1, np.float32)
    height_of = np.zeros(n, np.float32)
    seen = np.zeros(n, np.int64)  # how many merges each row reflects
    blocked = np.zeros(n, np.int32)  # merged away, or in the chain
    chain = np.empty(n, np.int64)
    links = np.empty(n, np.float32)  # the cost between a chain member and the one before it
    length = done = 0

    def caught_up(cluster: int, done: int) -> np.ndarray:
        row, own = costs[cluster], sizes[cluster]
        pairs, past = merges[seen[cluster] : done], history[seen[cluster] : done]
        for m in range(len(pairs)):
            a, b = pairs[m, 0], pairs[m, 1]
            row[a] = _merged_cost(row[a], row[b], past[m, 0], past[m, 1], past[m, 2], own)
        seen[cluster] = done
        return row

    while done < n - 1:
        if length == 0:
            chain[0], blocked[0], length = 0, _FAR, 1  # the lower index survives a merge, so 0 always does
        row = caught_up(chain[length - 1], done)
        nearest = _nearest(row, blocked)
        if nearest >= 0 and (length == 1 or row[nearest] < links[length - 1]):
            chain[length], links[length], blocked[nearest] = nearest, row[nearest], _FAR
            length += 1
            continue
        length -= 2
        a, b = min(chain[length], chain[length + 1]), max(chain[length], chain[length + 1])
        cost, size_a, size_b = links[length + 1], sizes[a], sizes[b]
        row_a, row_b = caught_up(a, done), caught_up(b, done)
        for j in range(n):
            merged = _merged_cost(row_a[j], row_b[j], cost, size_a, size_b, sizes[j])
            row_a[j] = merged if sizes[j] > 0 else np.float32(0)
        merges[done, 0], merges[done, 1] = a, b
        history[done, 0], history[done, 1], history[done, 2] = cost, size_a, size_b
        heights[done] = height_of[a] = max(cost, height_of[a], height_of[b])  # rounding must not sort a parent first
        done += 1
        sizes[a], sizes[b], seen[a], blocked[a] = size_a + size_b, 0, done, 0
    return merges, heights
