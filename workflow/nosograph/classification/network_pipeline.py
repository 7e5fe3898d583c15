"""Paper 1's pipelines: a network, its features, ComBat, selection and a linear SVM."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product
from typing import Any, Self

import numpy as np

from nosograph import connectivity
from nosograph.classification.features import network_features, static_network
from nosograph.classification.metrics import within_site_aucs
from nosograph.classification.selection import TrainingView, lasso, ttest_support
from nosograph.classification.svm import LinearRule, fit_svm
from nosograph.classification.validation import Fit, Learner, Split
from nosograph.harmonization import ComBat, SiteDesign

Settings = Mapping[str, Any]
"""A pipeline's keys, as in the config."""
DynamicSource = Callable[[Split, int, int], tuple[np.ndarray, np.ndarray]]
"""(split, window, clusters) -> every subject's network, and the edge clusters of the split's training subjects."""

_FOLDS_A_BLOCK = 12


def features_of(networks: np.ndarray, settings: Settings) -> np.ndarray:
    return network_features(networks, settings["features"], settings["normalization"], settings["keep_diagonal"])


def select_and_fit(
    view: TrainingView, positive: np.ndarray, settings: Settings, start: np.ndarray | None = None
) -> LinearRule:
    signs = np.where(positive[view.train], 1.0, -1.0)
    kept = np.isfinite(view.scale)
    if "ttest" in settings["selection"]:
        kept &= ttest_support(view, signs, settings["alpha"])
    if "lasso" in settings["selection"]:
        kept = lasso(view, signs, settings["penalty"], kept, start) != 0
    return fit_svm(view, signs, np.flatnonzero(kept), settings["cost"])


@dataclass(frozen=True)
class NetworkModel:
    settings: Settings
    has_series: bool
    combat: ComBat
    rule: LinearRule
    window: int | None = None
    edge_clusters: np.ndarray | None = None

    def score(self, subjects: Sequence[Any], design: SiteDesign) -> np.ndarray:
        features = np.vstack([features_of(self._network(subject)[None], self.settings) for subject in subjects])
        return self.rule.score(design.apply(self.combat, features))

    def harmonizes(self, site: np.ndarray) -> np.ndarray:
        return self.combat.adjusts(site)

    def edge_weights(self) -> np.ndarray:
        """The SVM's weights traced back to edges: a region's goes to all its edges, a cluster's to its members."""
        weights: np.ndarray = np.zeros(self.combat.n_features_in_)
        weights[self.rule.chosen] = self.rule.weights
        if self.edge_clusters is None:
            on_edges = self.settings["features"] == "edges"
            return weights if on_edges else np.add(*weights[np.array(np.triu_indices(len(weights), 1))])
        if self.settings["features"] == "edges":
            ends = np.triu_indices(self.edge_clusters.max() + 1, 1)
            weights = np.bincount(np.concatenate(ends), np.tile(weights, 2))
        return weights[self.edge_clusters]

    def to_state(self) -> dict[str, Any]:
        return {**vars(self), "combat": self.combat.to_state(), "rule": asdict(self.rule)}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(**{**state, "combat": ComBat.from_state(state["combat"]), "rule": LinearRule(**state["rule"])})

    def _network(self, subject: Any) -> np.ndarray:
        if self.edge_clusters is None or self.window is None:
            network = static_network(subject, self.settings["network"], self.has_series)
        else:
            network = connectivity.dynamic_networks(
                subject, self.edge_clusters[None], self.window, self.settings["step"]
            )
        return np.squeeze(network).astype(np.float32)  # as stored for training


class StaticLearner(Learner):
    """`networks` is `(subjects, regions, regions)`."""

    def __init__(self, networks: np.ndarray, settings: Settings, design: SiteDesign, has_series: bool = True) -> None:
        self.features = features_of(networks, settings)
        self.settings, self.design, self.has_series = settings, design, has_series

    def fit(self, split: Split, labelings: np.ndarray) -> Fit:
        combat = self.design.fit(self.features, split.train)
        view = TrainingView.of(self.design.apply(combat, self.features), split.train)
        return self._fit(view, combat, split.test, labelings, [None] * len(labelings))

    def cross_validate(self, whole: Split, labelings: np.ndarray, threads: int = 1) -> Iterator[Fit]:
        """With many folds that share their ComBat, as in leave-one-out, nearby folds share work too.

        A block of folds starts from the moments and the lasso of the subjects outside the whole block, so no fold
        starts from anything that has seen its own held-out subjects.
        """
        folds = np.arange(whole.folds.max() + 1)
        combat = self.design.fit(self.features, whole.train)
        if len(folds) < 4 * _FOLDS_A_BLOCK or (len(combat.sites_) and self.design.reference is None):
            yield from super().cross_validate(whole, labelings, threads)
            return
        features = self.design.apply(combat, self.features)
        for block in np.array_split(folds, len(folds) // _FOLDS_A_BLOCK):
            outside = Split(whole.folds, tuple(block))
            shared = TrainingView.of(features, outside.train)
            starts = [self._start(shared, positive) for positive in labelings]
            for fold in block:
                test = whole.folds == fold
                yield self._fit(shared.adding(outside.test & ~test), combat, test, labelings, starts)

    def _start(self, view: TrainingView, positive: np.ndarray) -> np.ndarray | None:
        if "lasso" not in self.settings["selection"]:
            return None
        signs = np.where(positive[view.train], 1.0, -1.0)
        allowed = ttest_support(view, signs, self.settings["alpha"]) if "ttest" in self.settings["selection"] else None
        return lasso(view, signs, self.settings["penalty"], allowed)

    def _fit(self, view: TrainingView, combat: ComBat, test: np.ndarray, labelings: np.ndarray, starts: list) -> Fit:
        rules = [select_and_fit(view, y, self.settings, start) for y, start in zip(labelings, starts, strict=True)]
        held_out = view.features[test]
        model = NetworkModel(self.settings, self.has_series, combat, rules[0])
        scores = np.array([rule.score(held_out) for rule in rules])
        details = {"features": len(rules[0].chosen), "confounded_covariates": ", ".join(combat.confounded_)}
        return Fit(model, scores, rules[0].predict(held_out), details)


class DynamicLearner(Learner):
    """dHOFC. From a grid of windows and cluster counts, each labeling takes the best in the split's inner folds."""

    def __init__(self, source: DynamicSource, settings: Settings, design: SiteDesign) -> None:
        self.source, self.settings, self.design = source, settings, design
        self.grid = list(dict.fromkeys(product(settings["window"], settings["clusters"])))

    def fit(self, split: Split, labelings: np.ndarray) -> Fit:
        best = np.zeros(len(labelings), int)
        if len(self.grid) > 1:
            best = np.argmax([self._inner_auc(split, labelings, *point) for point in self.grid], axis=0)
        fits = {index: self._fit_at(split, labelings[best == index], *self.grid[index]) for index in np.unique(best)}
        scores = np.empty((len(labelings), split.test.sum()))
        for index, fit in fits.items():
            scores[best == index] = fit.scores
        return replace(fits[best[0]], scores=scores)

    def _fit_at(self, split: Split, labelings: np.ndarray, window: int, clusters: int) -> Fit:
        networks, edge_clusters = self.source(split, window, clusters)
        fit = StaticLearner(networks, self.settings, self.design).fit(split, labelings)
        assert isinstance(fit.model, NetworkModel)
        model = replace(fit.model, window=window, edge_clusters=edge_clusters)
        return replace(fit, model=model, details={**fit.details, "window": window, "clusters": clusters})

    def _inner_auc(self, split: Split, labelings: np.ndarray, window: int, clusters: int) -> np.ndarray:
        scores = np.empty(labelings.shape)
        for fold in np.unique(split.folds[split.train]).tolist():
            inner = split.holding_out(fold)
            fit = self._fit_at(inner, labelings, window, clusters)
            scores[:, split.folds == fold] = fit.scores[:, split.folds[inner.test] == fold]
        train = split.train
        return np.nan_to_num(within_site_aucs(labelings[:, train], scores[:, train], self.design.site[train]), nan=0.5)
