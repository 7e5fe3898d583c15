"""What the connectivity functions accept as one subject."""

from collections.abc import Sequence

import numpy as np

from nosograph.errors import InputError

Subject = np.ndarray | Sequence[np.ndarray]
"""A ``(time, regions)`` array, or a list of gap-free ones."""


def segments(subject: Subject) -> list[np.ndarray]:
    """The subject's gap-free ``(time, regions)`` pieces, checked."""
    pieces = subject if isinstance(subject, list | tuple) else [subject]
    arrays = [np.ascontiguousarray(piece, dtype=np.float64) for piece in pieces]
    shapes = [array.shape for array in arrays]
    if any(len(shape) != 2 or shape[1] < 2 for shape in shapes) or len({shape[1] for shape in shapes}) != 1:
        raise InputError(
            "Expected a subject as a (time, regions) array with two or more regions, or a list of such arrays with "
            f"the same regions; received shapes {shapes[:5]}."
        )
    if not all(np.isfinite(array).all() for array in arrays):
        raise InputError("Expected finite time series; received NaN or infinite values.")
    return arrays


def edge_count(regions: int) -> int:
    return regions * (regions - 1) // 2


def window_count(subject: Subject, window: int, step: int) -> int:
    return sum(len(range(0, len(piece) - window + 1, step)) for piece in segments(subject))
