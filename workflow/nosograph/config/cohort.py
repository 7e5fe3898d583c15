"""A cohort's settings."""

from nosograph.config.base import ConfigPath, Settings


class Harmonize(Settings):
    covariates: list[str] = []
    """Participant columns whose effects ComBat keeps. Never the diagnosis."""
    reference: str | None = None
    """A diagnosis, outside the study's groups, whose subjects alone fit ComBat."""
    adapt_unseen: bool = False
    """Adapt to a site unseen in training from 20 or more of its own unlabelled subjects. Not with `reference`."""


class Cohort(Settings):
    layout: str | None = None
    root: ConfigPath | None = None
    harmonize: Harmonize | None = Harmonize()
    """ComBat, fitted inside each fold where there are several sites."""
