"""File patterns, and the matching of the ids in file names with those in a table."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from nosograph.cohorts.spelling import tidy, value_key

FIELD = re.compile(r"(\{participant_id\}|\{session\}|\{run\}|\*)")
PREFIX = re.compile(r"^(sub-|(subject|subj|sub)[ _-]?(?=\d))+")
Fields = dict[str, str]


def id_key(participant: str) -> str:
    """An id without letter case or a prefix such as `sub-`. Two rows with one key are one person."""
    return PREFIX.sub("", value_key(participant))


def number_key(participant: str) -> str:
    """An id's key without the leading zeros that spreadsheets drop."""
    return re.sub(r"^0+(?=\d+$)", "", id_key(participant))


def sort_key(text: str) -> tuple[str, str]:
    """Order ids as people do, 2 before 10, and alike under every spelling."""
    return re.sub(r"\d+", lambda number: number[0].lstrip("0").zfill(20), id_key(text)), text


def match_ids(in_table: Iterable[str], in_files: Collection[str]) -> dict[str, str]:
    """Pair table ids with file ids: equal ones first, then looser matches where each side has just one candidate."""
    pairs: dict[str, str] = {}
    ids = list(in_table)
    key: Callable[[str], str]
    for key in (tidy, id_key, number_key):
        taken = set(pairs.values())
        groups: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for participant in ids:
            if participant not in pairs:
                groups[key(participant)][0].append(participant)
        for name in in_files:
            if name not in taken:
                groups[key(name)][1].append(name)
        pairs |= {ours[0]: theirs[0] for ours, theirs in groups.values() if len(ours) == len(theirs) == 1}
    return pairs


def find_files(pattern: str) -> list[tuple[str, Fields]]:
    """All files that fit a pattern, with the values of its fields. `*` stands for any text within one name."""
    found: list[tuple[Path, Fields]] = [(Path(), {})]
    for part in Path(pattern).parts:
        if FIELD.search(part):
            found = [match for folder, fields in found for match in _matches(folder, fields, part)]
        else:
            found = [(folder / part, fields) for folder, fields in found]
    # A link that leads nowhere, as in a dataset not yet fetched, stays in so that reading it reports the fault.
    files = [
        (str(path), fields) for path, fields in found if path.is_file() or (path.is_symlink() and not path.exists())
    ]
    return sorted(files, key=lambda file: sort_key(file[0]))


def _matches(folder: Path, fields: Fields, part: str) -> list[tuple[Path, Fields]]:
    expression, seen = "", set()
    for piece in FIELD.split(part):
        name = piece[1:-1]
        if not FIELD.fullmatch(piece):
            expression += re.escape(piece)
        elif piece == "*":
            expression += ".*"
        elif name in fields:
            expression += re.escape(fields[name])
        else:
            expression += f"(?P={name})" if name in seen else f"(?P<{name}>.+?)"
            seen.add(name)
    try:
        names = [path.name for path in folder.iterdir() if not path.name.startswith(".")]
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return []
    matches = filter(None, map(re.compile(expression, re.IGNORECASE).fullmatch, names))
    return [(folder / match[0], fields | match.groupdict()) for match in matches]
