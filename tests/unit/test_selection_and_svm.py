import numpy as np
import pytest
from scipy.stats import ttest_ind
from sklearn.linear_model import Lasso
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC

from nosograph.classification.selection import LassoSelector, TrainingView, TTestSelector, lasso
from nosograph.classification.svm import LinearSVM


def problem(subjects, features, seed=0):
    rng = np.random.default_rng(seed)
    signs = np.where(np.arange(subjects) < 0.6 * subjects, 1.0, -1.0)
    values = rng.normal(3, 1, (subjects, features)) + 0.7 * rng.normal(size=(subjects, 1))
    values[:, :3] += 0.4 * signs[:, None]
    return values * rng.uniform(0.1, 10, features), signs


def test_ttest_keeps_what_scipy_finds_significant():
    values, signs = problem(60, 800)
    expected = ttest_ind(values[signs > 0], values[signs < 0]).pvalue < 0.05
    np.testing.assert_array_equal(TTestSelector().fit(values, signs).support_, expected)


@pytest.mark.parametrize("shape", [(80, 5), (80, 600), (200, 1500)])
def test_lasso_matches_scikit_learn_from_any_start(shape):
    values, signs = problem(*shape)
    expected = Lasso(0.05, tol=1e-12, max_iter=100_000).fit(scale(values), signs).coef_
    start = np.random.default_rng(1).normal(size=shape[1]) * (np.arange(shape[1]) % 7 == 0)
    for begin in (None, start):
        np.testing.assert_allclose(lasso(TrainingView.of(values), signs, 0.05, start=begin), expected, atol=1e-5)
    np.testing.assert_array_equal(LassoSelector().fit(values, signs).support_, expected != 0)


@pytest.mark.parametrize(("shape", "cost"), [((100, 4), 1), ((100, 40), 1), ((100, 40), 0.02), ((40, 300), 10)])
def test_svm_matches_libsvm(shape, cost):
    values, signs = problem(*shape)
    new, _ = problem(*shape, seed=1)
    expected = make_pipeline(StandardScaler(), SVC(kernel="linear", C=cost, tol=1e-9)).fit(values, signs)
    found = LinearSVM(cost).fit(values, signs)
    for subjects in (values, new):
        reference = expected.decision_function(subjects)
        np.testing.assert_allclose(found.decision_function(subjects), reference, atol=1e-4 * np.abs(reference).max())


def test_selecting_nothing_gives_one_score_and_the_majority():
    values, signs = problem(50, 10)
    labels = np.where(signs > 0, "many", "few")
    model = make_pipeline(TTestSelector(1e-12), LassoSelector(), LinearSVM()).fit(values, labels)
    assert set(model.decision_function(values)) == {0} and set(model.predict(values)) == {"many"}


def test_an_optimum_without_weights_is_not_ranked_by_rounding_noise():
    values, labels = np.random.default_rng(0).normal(size=(300, 1)), np.arange(300) < 220
    assert set(LinearSVM().fit(values, labels).decision_function(values)) == {0}


def test_constant_features_are_never_selected():
    values, signs = problem(50, 10)
    values[:, 0] = 0.1
    assert not TTestSelector(1).fit(values, signs).support_[0]
    assert not LassoSelector(1e-3).fit(values, signs).support_[0]
