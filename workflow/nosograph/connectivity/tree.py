"""A whole hierarchy of edge clusters, which can be cut at any count."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nosograph.errors import InputError


@dataclass(frozen=True, eq=False)
class EdgeTree:
    leaves: np.ndarray
    """The leaf of each edge: the edge itself under exact Ward, its small cluster under the approximation."""
    merges: np.ndarray
    """``(leaves - 1, 2)``, cheapest first: the cluster of the second leaf joins that of the first."""
    costs: np.ndarray
    """What each merge adds to the within-cluster sum of squares."""
    method: str
    """Names exact Ward or the approximation, for the outputs."""

    def cut(self, n_clusters: int) -> np.ndarray:
        """A cluster for each edge, numbered from 0 in the order of the clusters' first edges."""
        n_leaves = len(self.merges) + 1
        if not 1 <= n_clusters <= n_leaves:
            raise InputError(f"Expected 1 to {n_leaves} clusters of {len(self.leaves)} edges; received {n_clusters}.")
        kept, joined = self.merges[: n_leaves - n_clusters].T
        root = np.arange(n_leaves)
        root[joined] = kept
        for _ in range(n_leaves.bit_length()):
            root = root[root]
        _, first_edges, labels = np.unique(root[self.leaves], return_index=True, return_inverse=True)
        return np.argsort(np.argsort(first_edges))[labels]


_FIELDS = ("leaves", "merges", "costs")


def save_trees(path: Path | str, trees: Sequence[EdgeTree]) -> None:
    """Writes an .npz archive to exactly `path`."""
    arrays = {f"{field}_{index}": getattr(tree, field) for index, tree in enumerate(trees) for field in _FIELDS}
    with Path(path).open("wb") as file:
        np.savez(file, methods=np.array([tree.method for tree in trees], dtype=str), **arrays)


def load_trees(path: Path | str) -> list[EdgeTree]:
    with np.load(path, allow_pickle=False) as arrays:
        return [
            EdgeTree(**{field: arrays[f"{field}_{index}"] for field in _FIELDS}, method=str(method))
            for index, method in enumerate(arrays["methods"])
        ]
