"""A step's code as a hash, so that editing a module reruns the steps that import it."""

import hashlib
import re
from functools import cache
from pathlib import Path

_LIBRARY = Path(__file__).parents[2]
_IMPORT = re.compile(r"^\s*from (nosograph[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def code_fingerprint(step: str) -> str:
    files: set[Path] = set()
    pending = _files_of(f"nosograph.steps.{step}")
    while pending:
        files.add(file := pending.pop())
        pending |= _imports_of(file) - files
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()[:16]


def _files_of(module: str) -> set[Path]:
    path = _LIBRARY.joinpath(*module.split("."))
    return {file for file in (path.with_suffix(".py"), path / "__init__.py") if file.is_file()}


@cache
def _imports_of(file: Path) -> set[Path]:
    files = set()
    for module, names in _IMPORT.findall(file.read_text(encoding="utf-8")):
        for candidate in (module, *(f"{module}.{name}" for name in re.findall(r"\w+", names))):
            files |= _files_of(candidate)
    return files
