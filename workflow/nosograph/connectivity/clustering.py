"""Edge clusters for many training sets from one pass over the subjects."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import numpy as np
from threadpoolctl import ThreadpoolController

from nosograph.connectivity import approximate, sizes
from nosograph.connectivity import exact as exact_ward
from nosograph.connectivity.subject import Subject, edge_count, segments
from nosograph.connectivity.tree import EdgeTree
from nosograph.connectivity.windows import Chunk, window_chunks
from nosograph.errors import InputError


def cluster_edges(
    series: Sequence[Subject],
    blocks: Sequence[int] | np.ndarray,
    held_out: Sequence[tuple[int, ...]],
    window: int,
    step: int = 1,
    scratch: Path | None = None,
    *,
    exact: bool | None = None,
) -> list[EdgeTree]:
    """One tree for each tuple of `held_out` blocks, from the subjects of all other blocks.

    `blocks` gives each subject's block, or -1 for one that is not used. Each block is summarised on its own, and a
    tree adds up its training blocks in a fixed order, so no bit of it depends on a held-out subject. Subjects are read
    one at a time. Large summaries go to nameless files in `scratch` (default: the system's temporary folder).
    By default Ward's linkage is `exact` up to 200 regions. It uses as many threads as the BLAS library may,
    and their number changes no bit of the result.
    """
    blocks = np.asarray(blocks)
    if blocks.shape != (len(series),):
        raise InputError(f"Expected a block for each of {len(series)} subjects; received shape {blocks.shape}.")
    training = [sorted(set(blocks[blocks >= 0].tolist()) - set(excluded)) for excluded in held_out]
    if not training:
        return []
    if not all(training):
        raise InputError("Edges cannot be clustered without training subjects.")
    needed = sorted(set().union(*training))
    regions = segments(series[int(np.argmax(blocks == needed[0]))])[0].shape[1]
    edges = edge_count(regions)
    exact = regions <= sizes.EXACT_REGIONS if exact is None else exact
    method = exact_ward if exact else approximate
    spill = len(needed) * sizes.summary_bytes(regions, exact) > sizes.BLOCKS_IN_MEMORY_BYTES
    blas = ThreadpoolController().select(user_api="blas")
    threads = min((library["num_threads"] for library in blas.info()), default=1)
    windows: Counter[int] = Counter()

    def chunks_of(block: int) -> Iterator[Chunk]:
        for index in np.flatnonzero(blocks == block).tolist():
            pieces = segments(series[index])
            if pieces[0].shape[1] != regions:
                raise InputError(f"Expected {regions} regions; subject {index} has {pieces[0].shape[1]}.")
            for chunk in window_chunks(pieces, window, step):
                windows[block] += chunk.size
                yield chunk

    # BLAS rounds differently for each thread count, so our own threads share out pieces of a fixed size.
    with ExitStack() as files, blas.limit(limits=1), ThreadPoolExecutor(threads) as pool:
        summaries: dict[int, np.ndarray | _Spilled] = {}
        for block in needed:
            summaries[block] = method.summarise(chunks_of(block), edges, pool)
            if spill:
                file = files.enter_context(tempfile.TemporaryFile(dir=scratch))
                summaries[block] = _Spilled(np.asarray(summaries[block]), file)

        def build(members: list[int]) -> EdgeTree:
            if not any(windows[block] for block in members):
                raise InputError(f"No training subject has {window} volumes in a row, so there is no window to use.")
            total = np.array(np.asarray(summaries[members[0]]))
            for block in members[1:]:
                total += np.asarray(summaries[block])
            return method.build_tree(total, edges, pool)

        with ThreadPoolExecutor(sizes.tree_workers(regions, exact, threads)) as builders:
            return list(builders.map(build, training))


class _Spilled:
    """An array in a file, mapped only while it is in use."""

    def __init__(self, array: np.ndarray, file: IO[bytes]) -> None:
        file.write(array.data)
        file.flush()
        self._file, self._shape = file, array.shape

    def __array__(self, dtype: None = None, copy: None = None) -> np.ndarray:
        return np.memmap(self._file, np.float32, mode="r", shape=self._shape)
