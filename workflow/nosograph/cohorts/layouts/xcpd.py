"""XCP-D's derivatives: each run's series, with its censored volumes, motion and repetition time."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from nosograph.cohorts.layouts.plain import attach_runs
from nosograph.cohorts.listing import Listing, Run
from nosograph.cohorts.participants import read_participants
from nosograph.cohorts.patterns import sort_key
from nosograph.cohorts.roots import find_top, local_root
from nosograph.cohorts.spelling import some
from nosograph.config.cohort import Cohort
from nosograph.errors import InputError

# Entities that tell one scan from another, and those that tell versions of one scan apart.
SCAN = ("sub", "ses", "task", "acq", "ce", "rec", "dir", "run")
VERSION = ("task", "space", "res", "den", "desc", "rec")


@dataclass
class BidsFile:
    path: Path
    entities: dict[str, str]

    @classmethod
    def of(cls, path: Path) -> "BidsFile":
        entities = dict(pair.split("-", 1) for pair in path.name.split("_")[:-1] if "-" in pair)
        if "seg" in entities:  # XCP-D 0.7.5 to 0.14
            entities["atlas"] = entities.pop("seg")
        return cls(path, entities)

    def scan(self) -> dict[str, str]:
        return {key: value for key, value in self.entities.items() if key in SCAN}


def series_files(root: Path) -> list[BidsFile]:
    """All region series under a folder. fMRIPrep's confounds end alike, but name no atlas."""
    paths = [path for level in ("", "ses-*/") for path in root.glob(f"sub-*/{level}func/sub-*_timeseries.tsv")]
    return [file for file in map(BidsFile.of, sorted(paths)) if "atlas" in file.entities]


def list_cohort(cohort: Cohort) -> Listing:
    root = find_top(local_root(cohort), series_files, "XCP-D's sub-*/func/*_timeseries.tsv files")
    files = series_files(root)
    for key, value in {"atlas": str(cohort.atlas), **cohort.entities}.items():
        found = sorted({file.entities.get(key, "none") for file in files})
        files = [file for file in files if file.entities.get(key, "none").lower() == value.lower()]
        if not files:
            raise InputError(f"no series in {root} has {key} '{value}'; there is {some(found, 20)}")
    for key in VERSION:
        if len(found := sorted({file.entities.get(key, "none") for file in files})) > 1:
            raise InputError(f"the series differ in {key} ({some(found, 20)}); choose with `entities: {{{key}: NAME}}`")

    folders = defaultdict(list)
    for file in files:
        folders[file.path.parent].append(file)
    runs = defaultdict(list)
    for folder in sorted(folders, key=lambda folder: sort_key(str(folder))):
        beside = [BidsFile.of(path) for path in sorted(folder.iterdir())]
        for file in sorted(folders[folder], key=lambda file: sort_key(file.path.name)):
            if not _is_concatenation(file, folders[folder]):
                runs[f"sub-{file.entities['sub']}"].append(_run(file, beside))
    listing = read_participants(str(cohort.participants), cohort)[0]
    listing.orientation = "time_by_regions"
    attach_runs(listing, runs, str(root))
    return listing


def _is_concatenation(file: BidsFile, others: list[BidsFile]) -> bool:
    """XCP-D joins a task's runs into a file that lacks their `run` and `dir` entities."""
    scan = file.scan().items()
    return any(
        scan < other.scan().items() and {"run", "dir"} & (other.scan().keys() - file.scan().keys()) for other in others
    )


def _run(file: BidsFile, beside: list[BidsFile]) -> Run:
    def companion(*endings: str) -> str | None:
        same_scan = [other.path for other in beside if other.scan() == file.scan()]
        return next((str(path) for ending in endings for path in same_scan if path.name.endswith(ending)), None)

    return Run(
        path=str(file.path),
        censor=companion("_outliers.tsv"),
        motion=companion("_motion.tsv"),
        sidecars=list(filter(None, (companion(file.path.stem + ".json"), companion("desc-denoised_bold.json")))),
    )
