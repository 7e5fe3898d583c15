"""What the benchmarks share."""

import time
from typing import NamedTuple


class Row(NamedTuple):
    """One feature's time beside its baseline's, from the same run. Without a baseline, `note` holds the result."""

    feature: str
    seconds: float
    baseline: str = ""
    baseline_seconds: float | None = None
    note: str = ""


def timed(function, *args, **kwargs):
    """The function's result, and its wall time in seconds."""
    start = time.perf_counter()
    result = function(*args, **kwargs)
    return result, time.perf_counter() - start
