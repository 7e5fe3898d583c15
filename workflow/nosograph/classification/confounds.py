"""What can be predicted without the brain, and how much of the site is left in it."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import balanced_accuracy_score

from nosograph.classification.folds import stratified_folds
from nosograph.classification.selection import TrainingView
from nosograph.harmonization import SiteDesign

CONFOUNDS = {"site": "site", "age": "age", "sex": "sex", "motion": "motion", "volumes": "scan length"}
SITE_FOLDS = 5


def baseline_predictions(
    subjects: pd.DataFrame, positive: np.ndarray, folds: np.ndarray
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """`(repeats, subjects)` scores and predictions of the majority class, and of each confound alone."""
    columns = {
        name: subjects[key] for key, name in CONFOUNDS.items() if key in subjects and subjects[key].nunique() > 1
    }
    results = {name: (np.zeros(folds.shape), np.zeros(folds.shape, bool)) for name in ("majority class", *columns)}
    for repeat, assignment in enumerate(folds):
        for fold in np.unique(assignment):
            test = assignment == fold
            results["majority class"][1][repeat, test] = positive[~test].mean() > 0.5
            for name, column in columns.items():
                design = _encode(column, ~test)
                model = LogisticRegression(class_weight="balanced").fit(design[~test], positive[~test])
                scores = model.decision_function(design[test])
                results[name][0][repeat, test], results[name][1][repeat, test] = scores, scores > 0
    return results


def _encode(column: pd.Series, train: np.ndarray) -> np.ndarray:
    """Categories as indicators; numbers standardised, with a missing one at the training mean."""
    if not pd.api.types.is_numeric_dtype(column):
        return pd.get_dummies(column).to_numpy(float)
    return ((column - column[train].mean()) / (column[train].std() or 1)).fillna(0).to_numpy(float)[:, None]


def site_predictability(edges: np.ndarray, subjects: pd.DataFrame, design: SiteDesign, seed: int) -> pd.DataFrame:
    """Cross-validated balanced accuracy of a ridge classifier of site, before and after in-fold ComBat.

    Sites with fewer subjects than folds are left out. With fewer than two sites, the table is empty.
    """
    site = subjects["site"].to_numpy().astype(str)
    used = (subjects.groupby("site")["site"].transform("size") >= SITE_FOLDS).to_numpy()
    if design.reference is not None:
        used = used & ~design.reference
    sites, rows = len(set(site[used])), []
    if sites > 1:
        folds = stratified_folds(used, site, SITE_FOLDS, seed, subjects.get("family"))
        predicted = {"before ComBat": site.copy(), "after ComBat": site.copy()}
        for fold in np.unique(folds[used]):
            train, test = used & (folds != fold), used & (folds == fold)
            harmonized = design.apply(design.fit(edges, train), edges)
            for name, features in zip(predicted, (edges.astype(float), harmonized), strict=True):
                view = TrainingView.of(features, train)
                standardised = (features - view.mean) / view.scale
                ridge = RidgeClassifier(alpha=edges.shape[1], class_weight="balanced")
                predicted[name][test] = ridge.fit(standardised[train], site[train]).predict(standardised[test])
        rows = [(name, balanced_accuracy_score(site[used], p[used]), 1 / sites) for name, p in predicted.items()]
    return pd.DataFrame(rows, columns=["features", "balanced_accuracy", "chance"])
