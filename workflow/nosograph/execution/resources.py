"""A rule's memory and runtime from the size of its input. Each retry doubles them."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Estimate = Callable[[Any], float]

_SNAKEMAKES_MB = 300  # a SLURM job holds two Snakemake processes beside its step


def megabytes(data_bytes: Estimate, base: int = 600) -> Callable[[Any, int], int]:
    """`data_bytes(wildcards)` on top of `base` megabytes for the interpreter and its imports."""
    return lambda wildcards, attempt: (
        math.ceil(_SNAKEMAKES_MB + base + data_bytes(wildcards) / 1e6) * 2 ** (attempt - 1)
    )


@dataclass(frozen=True)
class TimeLimit:
    core_seconds: Estimate

    def __call__(self, wildcards: Any, attempt: int) -> int:
        return math.ceil(5 + 3 * self.core_seconds(wildcards) / 60) * 2 ** (attempt - 1)


def minutes(core_seconds: Estimate) -> TimeLimit:
    """A time limit with room to spare over the expected `core_seconds(wildcards)`."""
    return TimeLimit(core_seconds)


def peak_megabytes() -> float:
    """This process's largest resident size; NaN outside Linux. `getrusage` would count its parent's too."""
    status = Path("/proc/self/status")
    return int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0]) * 1024 / 1e6 if status.exists() else math.nan
