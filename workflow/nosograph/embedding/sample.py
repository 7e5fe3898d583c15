"""The subjects of a nosology study, their folds, and their harmonised connectivity."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nosograph.classification.folds import family_codes, stratified_folds
from nosograph.embedding.catalogue import SMALLEST_GROUP
from nosograph.errors import InputError
from nosograph.harmonization import SiteDesign
from nosograph.stats.group_distances import REFERENCE


@dataclass(frozen=True)
class Sample:
    """The members of the study's groups, followed by ComBat's reference subjects if there are any."""

    participants: pd.DataFrame
    edges: NDArray
    group: NDArray
    design: SiteDesign

    @classmethod
    def of(
        cls,
        participants: pd.DataFrame,
        edges: NDArray,
        groups: list[str],
        by: str,
        sites: list[str] | None,
        harmonize: Mapping[str, Any] | None,
    ) -> Self:
        group = pd.Index(groups).get_indexer(participants[by])
        here = participants["site"].isin(sites or participants["site"]).to_numpy()
        reference = (participants["diagnosis"] == (harmonize or {}).get("reference")).to_numpy()
        members = np.flatnonzero(here & (group >= 0))
        if reference[members].any():
            raise InputError("some subjects of the study's groups are also in harmonize.reference, which fits ComBat")
        for name, count in zip(groups, np.bincount(group[members], minlength=len(groups)), strict=True):
            if count < SMALLEST_GROUP:
                raise InputError(
                    f"'{name}' has {count} subjects at the study's sites after quality control, "
                    f"and a map needs {SMALLEST_GROUP}"
                )
        if not reference[here].any() and (harmonize or {}).get("reference"):
            harmonize = None  # nobody to fit it; the study's tables say who was adjusted
        rows = np.r_[members, np.flatnonzero(here & reference)]
        chosen = participants.iloc[rows].reset_index(drop=True)
        return cls(chosen, edges[rows], np.where(group < 0, REFERENCE, group)[rows], SiteDesign.of(chosen, harmonize))

    @property
    def members(self) -> NDArray:
        return np.flatnonzero(self.group != REFERENCE)

    @property
    def families(self) -> NDArray:
        return family_codes(self.participants.get("family"), len(self.group))

    @property
    def harmonized_by_fold(self) -> bool:
        """Whether ComBat depends on who is held out."""
        return self.design.harmonize and self.design.reference is None and len(set(self.design.site)) > 1

    def folds(self, n_folds: int, seed: int) -> NDArray:
        group, site = self.group[self.members], self.participants["site"].iloc[self.members]
        folds = stratified_folds(group, site, n_folds, seed, self.families[self.members])
        held_out = pd.crosstab(folds, group)
        if len(held_out) < n_folds:
            raise InputError(
                f"the study's subjects or families fill only {len(held_out)} of {n_folds} folds; use fewer"
            )
        if (held_out.sum() - held_out < 2).any(axis=None):
            raise InputError("nearly all of one group are relatives, so a fold would train on fewer than two of it")
        return folds

    def harmonized(self, train: NDArray) -> tuple[NDArray, NDArray]:
        """All rows' edges after ComBat fitted on the rows `train` or the reference, and which rows it adjusted."""
        combat = self.design.fit(self.edges, train)
        return self.design.apply(combat, self.edges).astype(np.float32), combat.adjusts(self.design.site)
