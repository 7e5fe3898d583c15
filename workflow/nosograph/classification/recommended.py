"""The `recommended` and `tangent` pipelines: harmonised views of each subject under a stack of ridge regressions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from nosograph.classification.selection import TrainingView, label_signs
from nosograph.classification.stacking import fit_stack
from nosograph.classification.validation import Fit, Learner, Split
from nosograph.classification.views import CONNECTIVITY_VIEWS, SERIES_VIEWS, TANGENT_SHRINKAGE, Descriptions, on_edges
from nosograph.errors import InputError
from nosograph.harmonization import ComBat, SiteDesign


@dataclass(frozen=True)
class FittedView:
    whitening: np.ndarray | None
    combat: ComBat
    mean: np.ndarray
    scale: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True)
class StackedModel:
    views: dict[str, FittedView]
    sites: np.ndarray
    offsets: np.ndarray
    regions: int
    has_series: bool

    def score(self, subjects: Sequence[Any], design: SiteDesign) -> np.ndarray:
        described = Descriptions.of(subjects, list(self.views), self.has_series)
        scores = self.offsets[_site_rows(self.sites, design.site)]
        for name, view in self.views.items():
            features = design.apply(view.combat, described.features(name, view.whitening))
            scores = scores + ((features - view.mean) / view.scale * view.weights).sum(axis=1)
        return scores

    def harmonizes(self, site: np.ndarray) -> np.ndarray:
        return next(iter(self.views.values())).combat.adjusts(site)

    def edge_weights(self) -> np.ndarray:
        return np.sum([on_edges(name, view.weights, self.regions) for name, view in self.views.items()], axis=0)

    def to_state(self) -> dict[str, Any]:
        views = {name: {**vars(view), "combat": view.combat.to_state()} for name, view in self.views.items()}
        return {**vars(self), "views": views}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        views = {
            name: FittedView(**{**view, "combat": ComBat.from_state(view["combat"])})
            for name, view in state["views"].items()
        }
        return cls(**{**state, "views": views})


class StackedLearner(Learner):
    """All views that the data allow, or with `tangent_only` the one tangent view that does best in training."""

    def __init__(self, subjects: Iterable[Any], design: SiteDesign, has_series: bool, tangent_only: bool) -> None:
        every_view = (*CONNECTIVITY_VIEWS, *(SERIES_VIEWS if has_series else ()))
        self.views = tuple(TANGENT_SHRINKAGE) if tangent_only else every_view
        self.described = Descriptions.of(subjects, self.views, has_series)
        self.design, self.has_series, self.tangent_only = design, has_series, tangent_only

    def fit(self, split: Split, labelings: np.ndarray) -> Fit:
        train, test = split.train, split.test
        learned, trained, held_out = {}, [], []
        for name in self.views:
            whitening = self.described.whitening(name, train)
            features = self.described.features(name, whitening)
            combat = self.design.fit(features, train)
            view = TrainingView.of(self.design.apply(combat, features), train)
            scale = view.scale * np.sqrt(max(np.isfinite(view.scale).sum(), 1))  # so that kernels average 1
            standardised = ((view.features - view.mean) / scale).astype(np.float32)
            learned[name] = whitening, combat, view.mean, scale
            trained.append(standardised[train])
            held_out.append(standardised[test])
        sites, site = np.unique(self.design.site[train], return_inverse=True)
        signs = np.where(labelings[:, train].T, 1.0, -1.0)
        stack = fit_stack([(x @ x.T).astype(float) for x in trained], site, signs, self.tangent_only)

        scores = stack.offsets[_site_rows(sites, self.design.site[test])]
        views = {}
        for index, name in enumerate(self.views):
            scores = scores + (held_out[index] @ trained[index].T) @ stack.duals[index]
            if stack.shares[index, 0]:
                views[name] = FittedView(*learned[name], stack.duals[index, :, 0] @ trained[index])
        model = StackedModel(views, sites, stack.offsets[:, 0], self.described.correlations.shape[1], self.has_series)
        details = {f"share_{name}": share for name, share in zip(self.views, stack.shares[:, 0], strict=True)}
        return Fit(
            model, scores.T, scores[:, 0] > 0, {**details, "confounded_covariates": ", ".join(combat.confounded_)}
        )


def _site_rows(known: np.ndarray, site: np.ndarray) -> np.ndarray:
    """Each subject's row among the known sites' offsets, or -1, the row for unseen sites."""
    return pd.Index(known).get_indexer(site)


class Recommended(ClassifierMixin, BaseEstimator):
    """The `recommended` pipeline on a list of subjects, or with `has_series=False` of correlation matrices.

    `site` and `covariates` are routed metadata for ComBat. `tangent_only` gives the `tangent` pipeline.
    """

    __metadata_request__fit = {"site": True, "covariates": True}
    __metadata_request__decision_function = {"site": True, "covariates": True}
    __metadata_request__predict = {"site": True, "covariates": True}

    def __init__(self, has_series: bool = True, tangent_only: bool = False) -> None:
        self.has_series = has_series
        self.tangent_only = tangent_only

    def fit(
        self, X: Sequence[Any], y: ArrayLike, site: ArrayLike | None = None, covariates: ArrayLike | None = None
    ) -> Self:
        self.classes_, signs = label_signs(y)
        learner = StackedLearner(X, _design(len(X), site, covariates), self.has_series, self.tangent_only)
        self.n_sites_ = len(set(learner.design.site))
        self.model_ = learner.fit(Split(np.zeros(len(X), int)), signs[None] > 0).model
        return self

    def decision_function(
        self, X: Sequence[Any], site: ArrayLike | None = None, covariates: ArrayLike | None = None
    ) -> np.ndarray:
        """Scores; higher means `classes_[1]`."""
        check_is_fitted(self)
        if site is None and self.n_sites_ > 1:
            raise InputError("the model was fitted on several sites, so scoring needs each subject's site too")
        return self.model_.score(X, _design(len(X), site, covariates))

    def predict(
        self, X: Sequence[Any], site: ArrayLike | None = None, covariates: ArrayLike | None = None
    ) -> np.ndarray:
        return self.classes_[(self.decision_function(X, site, covariates) > 0).astype(int)]


def _design(subjects: int, site: ArrayLike | None, covariates: ArrayLike | None) -> SiteDesign:
    table = pd.DataFrame(index=range(subjects)) if covariates is None else pd.DataFrame(covariates)
    return SiteDesign(np.full(subjects, "") if site is None else np.asarray(site).astype(str), table)
