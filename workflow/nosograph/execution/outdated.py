"""Sets aside results that an earlier config made and the present one does not, so that none passes for current."""

from pathlib import Path

from nosograph.config.classification import ClassificationStudy
from nosograph.execution.plan import Plan


def set_aside_outdated(plan: Plan) -> None:
    """Moves them to their study's folder `outdated`."""
    for name, study in plan.config.studies.items():
        folder, sample = Path("results/studies", name), Path("results/work/studies", name, "sample.npz")
        outdated = [] if getattr(study, "claims", None) else [folder / "claims.tsv"]
        if isinstance(study, ClassificationStudy) and sample.exists():
            planned = study.resolve(plan.surveys[study.cohort])
            outdated += [path for path in folder.glob("models/*") if path.name not in planned]
            outdated += [] if study.submission else [folder / "submission.csv"]
            outdated += [path for path in _audit_files(folder) if path.stat().st_mtime < sample.stat().st_mtime]
        for path in filter(Path.exists, outdated):
            (folder / "outdated").mkdir(exist_ok=True)
            path.replace(folder / "outdated" / path.name)


def _audit_files(folder: Path) -> list[Path]:
    return [*folder.glob("audit.tsv"), *folder.glob("figures/audit.*")]
