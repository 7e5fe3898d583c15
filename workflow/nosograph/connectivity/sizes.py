"""The sizes that edge clustering works with, and the memory, disk and work that follow from them."""

from nosograph.connectivity.subject import edge_count

EXACT_REGIONS = 200
"""Ward's linkage is exact up to this many regions, and approximated above."""
BATCH_WINDOWS = 4096
SKETCH_COLUMNS = 2048
SMALL_CLUSTERS = 2048
BLOCKS_IN_MEMORY_BYTES = 2**30
"""Blocks' summaries past this total go to the scratch folder."""
TREES_AT_ONCE_BYTES = 2**30
"""Trees are built side by side as far as their working copies fit in this."""


def summary_bytes(regions: int, exact: bool) -> int:
    """The size of one block's summary."""
    edges = edge_count(regions)
    return 4 * (edge_count(edges) if exact else edges * SKETCH_COLUMNS)


def tree_bytes(regions: int, exact: bool) -> int:
    """One tree's working memory: the summed blocks, and either the square matrix or the block being read."""
    return (3 if exact else 2) * summary_bytes(regions, exact)


def tree_workers(regions: int, exact: bool, threads: int) -> int:
    """The approximation's products are already spread over the threads, so it builds one tree at a time."""
    return max(1, min(threads, TREES_AT_ONCE_BYTES // max(tree_bytes(regions, exact), 1))) if exact else 1


def clustering_memory_mb(regions: int, blocks: int, threads: int) -> int:
    """What `cluster_edges` holds at its peak, without the interpreter. It does not depend on the subjects."""
    exact = regions <= EXACT_REGIONS
    stored = blocks * summary_bytes(regions, exact)
    working = tree_workers(regions, exact, threads) * tree_bytes(regions, exact)
    batch = (4 * edge_count(regions) * BATCH_WINDOWS if exact else 0) + threads * 2**25
    return ((stored if stored <= BLOCKS_IN_MEMORY_BYTES else 0) + working + batch) // 2**20 + 1


def clustering_disk_mb(regions: int, blocks: int) -> int:
    """What `cluster_edges` needs in its scratch folder."""
    stored = blocks * summary_bytes(regions, regions <= EXACT_REGIONS)
    return stored // 2**20 if stored > BLOCKS_IN_MEMORY_BYTES else 0


def clustering_core_seconds(regions: int, windows: int, trees: int) -> float:
    """A rough cost on one AVX2 core, for `windows` summed over subjects."""
    edges = edge_count(regions)
    if regions <= EXACT_REGIONS:
        return edges**2 * (windows / 7e10 + trees * 1.5e-8)
    return edges * (windows * 3e-9 + trees * 6e-4)
