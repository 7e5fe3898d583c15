"""Public names whose modules are imported on first use, since every job pays for what its packages import."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def lazy_names(package: str, **names_by_module: list[str]) -> Callable[[str], Any]:
    """A package's `__getattr__`."""

    def find(name: str) -> Any:
        for module, names in names_by_module.items():
            if name in names:
                return getattr(import_module(f"{package}.{module}"), name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find
