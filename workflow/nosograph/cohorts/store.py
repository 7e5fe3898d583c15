"""A cohort's clean scans in one file, read one subject at a time.

The file holds float32 rows of one value for each region, then a JSON index, then the index's length in eight bytes.
"""

import json
import os
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

Scan = list[np.ndarray] | np.ndarray


def write_store(path: str | Path, scans: Iterable[Scan]) -> None:
    """Store each subject's gap-free (time, regions) arrays or, for all of them, a (regions, regions) matrix."""
    index: dict[str, Any] = {"segments": []}
    with Path(path).open("wb") as file:
        for scan in scans:
            arrays = scan if isinstance(scan, list) else [scan]
            index |= {"has_series": isinstance(scan, list), "regions": arrays[0].shape[1]}
            index["segments"].append([len(array) for array in arrays])
            for array in arrays:
                file.write(np.ascontiguousarray(array, dtype="<f4").data)
        write_index(file, index)


def write_index(file: BinaryIO, index: Any) -> None:
    footer = json.dumps(index).encode()
    file.write(footer + len(footer).to_bytes(8, "little"))


def read_index(path: Path) -> Any:
    with path.open("rb") as file:
        file.seek(-8, os.SEEK_END)
        size = int.from_bytes(file.read(), "little")
        file.seek(-8 - size, os.SEEK_END)
        return json.loads(file.read(size))


class ScanStore(Sequence):
    """The scans of a cohort, in the order of its participants.tsv.

    An item is a list of gap-free float32 (time, regions) arrays, standardised by run or, where `has_series` is false,
    a (regions, regions) matrix of Pearson's r with a zero diagonal.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        index = read_index(self.path)
        self.has_series: bool = index["has_series"]
        self.n_regions: int = index["regions"]
        self.segments: list[list[int]] = index["segments"]
        """The lengths of each subject's gap-free arrays."""
        self._starts = [0, *accumulate(map(sum, self.segments))]

    def __len__(self) -> int:
        return len(self.segments)

    def __getitem__(self, subject: Any) -> Any:
        if isinstance(subject, slice):
            return [self[i] for i in range(len(self))[subject]]
        subject = range(len(self))[subject]
        lengths = self.segments[subject]
        offset = 4 * self.n_regions * self._starts[subject]
        rows = np.fromfile(self.path, "<f4", sum(lengths) * self.n_regions, offset=offset).reshape(-1, self.n_regions)
        return np.split(rows, list(accumulate(lengths[:-1]))) if self.has_series else rows
