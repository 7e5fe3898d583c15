"""A participants table with a file pattern, or with one stacked array."""

import re
from collections import defaultdict
from pathlib import Path

from nosograph.cohorts.listing import Listing, Run, Subject
from nosograph.cohorts.participants import name_labels, read_participants
from nosograph.cohorts.patterns import FIELD, Fields, find_files, match_ids, sort_key
from nosograph.cohorts.spelling import read_text, some, to_number
from nosograph.config.cohort import Cohort, TableSettings
from nosograph.errors import InputError


def list_cohort(cohort: Cohort) -> Listing:
    key, pattern = (
        ("timeseries", cohort.timeseries) if cohort.timeseries else ("connectivity", str(cohort.connectivity))
    )
    if "{participant_id}" not in pattern:
        if key == "timeseries" or FIELD.search(pattern) or not Path(pattern).is_file():
            stack = ", or be the file of a stacked array" if key == "connectivity" else ""
            raise InputError(f"{key}: {pattern} must hold {{participant_id}}{stack}")
        return list_stack(pattern, cohort.variable, str(cohort.participants), cohort)

    tables = {Path(path).resolve() for path in (cohort.participants, cohort.labels, cohort.regions) if path}
    files = [(path, fields) for path, fields in _find(key, pattern) if Path(path).resolve() not in tables]
    censors = (
        {tuple(sorted(fields.items())): path for path, fields in _find("censor", cohort.censor)}
        if cohort.censor
        else {}
    )
    if cohort.censor and set(re.findall(r"\{\w+\}", Path(cohort.censor).as_posix())) != set(
        re.findall(r"\{\w+\}", pattern)
    ):
        raise InputError("censor: the pattern must hold the same {fields} as timeseries")
    runs = defaultdict(list)
    for path, fields in files:
        censor = censors.get(tuple(sorted(fields.items())))
        if cohort.censor and not censor:
            censor = re.sub(r"\{(\w+)\}", lambda field: fields.get(field[1], field[0]), cohort.censor)  # noqa: B023
        runs[fields["participant_id"]].append(Run(path=path, variable=cohort.variable, censor=censor))
    _refuse_lookalikes(key, files)

    listing = _from_labels(cohort, runs) if cohort.labels else read_participants(str(cohort.participants), cohort)[0]
    listing.has_series = key == "timeseries"
    attach_runs(listing, runs, pattern)
    return listing


def list_stack(path: str, variable: str | None, table: str, settings: TableSettings, errors: str = "strict") -> Listing:
    """List a table whose rows are those of a stacked array."""
    listing, places, rows = read_participants(table, settings, stacked=True, errors=errors)
    listing.has_series = False
    for subject, place in zip(listing.subjects, places, strict=True):
        subject.runs = [Run(path=path, variable=variable, row=place, rows=rows)]
    return listing


def attach_runs(listing: Listing, runs: dict[str, list[Run]], where: str) -> None:
    """Give each participant the runs found under their id, and set aside those who have none."""
    pairs = match_ids((subject.id for subject in listing.subjects), runs)
    for subject in listing.subjects:
        subject.runs = runs[pairs[subject.id]] if subject.id in pairs else []
    if not pairs:
        raise InputError(
            f"none of the ids in {listing.tables[0]} ({some((subject.id for subject in listing.subjects), 3)}) "
            f"is among those of the files in {where} ({some(runs, 3)}). If another column holds the ids, name it "
            "with the config key `columns: {participant_id: NAME}`."
        )
    if unclaimed := sorted(set(runs) - set(pairs.values()), key=sort_key):
        listing.notes.append(f"Files with no selected row in the table are not used: {some(unclaimed)}.")
    listing.set_aside_subjects_without_files()


def _find(key: str, pattern: str) -> list[tuple[str, Fields]]:
    files = find_files(pattern)
    if not files:
        raise InputError(f"{key}: no file fits {pattern}")
    return files


def _refuse_lookalikes(key: str, files: list[tuple[str, Fields]]) -> None:
    """A `*` that fits two files of one run would pool two atlases, tasks or copies in silence."""
    seen: dict[tuple, str] = {}
    for path, fields in files:
        if (other := seen.setdefault(tuple(sorted(fields.items())), path)) != path:
            raise InputError(
                f"{key}: the pattern fits both {other} and {path}. If these are two scans of one person, put {{run}} "
                "where their names differ; otherwise narrow the pattern."
            )


def _from_labels(cohort: Cohort, runs: dict[str, list[Run]]) -> Listing:
    """BrainNetClass's label file: one code for each series, in the order of the files' names."""
    try:
        codes = re.findall(r"[^\s,;]+", read_text(Path(str(cohort.labels))))
    except (OSError, InputError) as error:
        raise InputError(f"labels: {cohort.labels}: {error}") from None
    if len(codes) != len(runs):
        raise InputError(f"labels: {cohort.labels} has {len(codes)} values, and the pattern finds {len(runs)} people")
    alphabetical, numerical = sorted(runs, key=lambda name: runs[name][0].path), sorted(runs, key=sort_key)
    orders = [dict(zip(order, codes, strict=True)) for order in (alphabetical, numerical)]
    if orders[0] != orders[1] and not cohort.label_order:
        raise InputError(
            f"labels: the files sort as {some(alphabetical, 4)} by their letters (as MATLAB lists them), and as "
            f"{some(numerical, 4)} by their numbers. Say which order {cohort.labels} follows with the config key "
            "`label_order: alphabetical` or `label_order: numerical`."
        )
    labels = orders[cohort.label_order == "numerical"]
    texts = [code if (number := to_number(code)) is None else f"{number:g}" for code in labels.values()]
    diagnoses = name_labels("diagnosis", texts, cohort)
    subjects = [Subject(id=name, values={"diagnosis": value}) for name, value in zip(labels, diagnoses, strict=True)]
    return Listing(subjects=subjects, tables=[str(cohort.labels)])
