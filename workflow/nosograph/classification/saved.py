"""Saved models: a zip of one JSON document and NumPy arrays, without pickles."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit

from nosograph import __version__
from nosograph.classification.network_pipeline import NetworkModel
from nosograph.classification.recommended import StackedModel
from nosograph.classification.validation import Model
from nosograph.connectivity.subject import window_count
from nosograph.errors import InputError
from nosograph.harmonization import SiteDesign

FORMAT_VERSION = 1


def calibrate(positive: np.ndarray, scores: np.ndarray, repeats: int = 1) -> list[float]:
    """Platt's slope and intercept from out-of-fold scores. Scores that do not help give the base rate."""
    cases, controls = positive.sum() / repeats, (~positive).sum() / repeats
    targets = np.where(positive, (cases + 1) / (cases + 2), 1 / (controls + 2))
    spread = scores.std() or 1.0
    design = np.column_stack([scores / spread, np.ones(len(scores))])

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        logits = design @ line
        return np.mean(np.logaddexp(0, logits) - targets * logits), (expit(logits) - targets) @ design / len(design)

    slope, intercept = minimize(loss, np.zeros(2), jac=True, bounds=[(0, None), (None, None)], tol=1e-12).x
    return [slope / spread, intercept]


def seen_categories(table: pd.DataFrame) -> dict[str, list[str] | None]:
    return {
        name: None if pd.api.types.is_numeric_dtype(column) else sorted(set(column)) for name, column in table.items()
    }


@dataclass(frozen=True)
class SavedModel:
    """A pipeline fitted on all of a study's subjects, with what it needs to score others."""

    pipeline: str
    groups: list[str]
    """The positive class comes first."""
    regions: list[str]
    """The regions that it uses, in order."""
    atlas: dict[str, Any]
    """How the training files named and ordered all their regions."""
    has_series: bool
    columns: dict[str, list[str] | None]
    """The site and ComBat's covariates, each with the categories seen in training, or None for a number."""
    calibration: list[float]
    simulated: bool
    model: Model

    def predict(self, subjects: Sequence[Any], participants: pd.DataFrame | None = None) -> pd.DataFrame:
        """`score`, `probability` of `groups[0]`, `predicted` and `harmonized` for subjects with the model's regions.

        `participants` has a row for each, with the site and ComBat's covariates. Without a site, none is harmonised.
        """
        table = pd.DataFrame(index=range(len(subjects))) if participants is None else participants
        for subject in subjects:
            found = np.shape(subject[0] if isinstance(subject, list) else subject)[-1]
            if found != len(self.regions):
                raise InputError(f"the model expects {len(self.regions)} regions, and a subject has {found}")
        for row, reason in self.obstacles(subjects, table).items():
            raise InputError(f"subject {row} cannot be scored: {reason}")
        design = self._design(table)
        scores = self.model.score(subjects, design)
        probability = expit(self.calibration[0] * scores + self.calibration[1])
        first = np.where(scores == 0, probability > 0.5, scores > 0)  # the rule that was cross-validated
        predicted, harmonized = np.where(first, *self.groups), self.model.harmonizes(design.site)
        return pd.DataFrame(
            {"score": scores, "probability": probability, "predicted": predicted, "harmonized": harmonized}, table.index
        )

    def obstacles(self, subjects: Sequence[Any], participants: pd.DataFrame) -> dict[int, str]:
        """Why some subjects cannot be scored, by their position."""
        design, found = self._design(participants), {}
        gaps = design.covariates.reindex(columns=[name for name in self.columns if name != "site"]).isna()
        for row in np.flatnonzero(gaps.any(axis=1) & self.model.harmonizes(design.site)).tolist():
            found[row] = f"missing covariate: {', '.join(gaps.columns[gaps.iloc[row]])}"
        if isinstance(self.model, NetworkModel) and (window := self.model.window):
            for row, subject in enumerate(subjects):
                if window_count(subject, window, self.model.settings["step"]) < 2:
                    found[row] = f"fewer than two gap-free windows of {window} volumes"
        return found

    def _design(self, table: pd.DataFrame) -> SiteDesign:
        """Sites and covariates as they were spelled in training."""
        known = {}
        for name, levels in self.columns.items():
            if name not in table:
                continue
            given = table[name].dropna()
            if levels is None:
                known[name] = pd.to_numeric(given, errors="coerce")
            else:
                spelling = {level.casefold(): level for level in levels} | {level: level for level in levels}
                known[name] = given.astype(str).map(lambda it, s=spelling: s.get(it, s.get(it.casefold())))
            if name == "site":
                known[name] = known[name].fillna(given)
            elif len(odd := given[known[name].isna()]):
                raise InputError(f"{name}: expected {' or '.join(levels or ['a number'])}, received '{odd.iloc[0]}'")
        columns = pd.DataFrame(known, table.index)
        site = columns.pop("site").fillna("") if "site" in columns else pd.Series("", table.index)
        return SiteDesign(site.to_numpy().astype(str), columns)

    def save(self, path: Path | str) -> None:
        arrays: dict[str, Any] = {}

        def set_aside(value: np.ndarray | np.generic) -> Any:
            if isinstance(value, np.generic):
                return value.item()
            arrays[key := f"array{len(arrays)}"] = value
            return {"$array": key}

        header = {"format": FORMAT_VERSION, "written_by": __version__, "kind": _KINDS[type(self.model).__name__]}
        content = {**header, "saved": {**vars(self), "model": self.model.to_state()}}
        document = np.frombuffer(json.dumps(content, default=set_aside).encode(), np.uint8)
        with Path(path).open("wb") as file:
            np.savez(file, document=document, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, path: Path | str) -> Self:
        try:
            with np.load(path, allow_pickle=False) as arrays:
                content = json.loads(
                    arrays["document"].tobytes(), object_hook=lambda it: arrays[it["$array"]] if "$array" in it else it
                )
            if content["format"] > FORMAT_VERSION:
                raise InputError(f"{path} was saved by nosograph {content['written_by']}; upgrade to open it")
            saved = content["saved"]
            return cls(**{**saved, "model": _model_class(content["kind"]).from_state(saved["model"])})
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"cannot read the model {path}: {error.strerror}") from None
        except (ValueError, KeyError, TypeError, EOFError, BadZipFile):
            raise InputError(f"{path} is not a saved nosograph model, or it is damaged") from None


_KINDS = {"NetworkModel": "network", "StackedModel": "stack", "ConvolutionalModel": "cnn"}


def _model_class(kind: str) -> type[Model]:
    if kind == "cnn":  # the only kind that needs torch
        from nosograph.classification.cnn import ConvolutionalModel

        return ConvolutionalModel
    return dict[str, type[Model]](network=NetworkModel, stack=StackedModel)[kind]
