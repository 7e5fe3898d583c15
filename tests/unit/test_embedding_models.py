import numpy as np
import pytest
import torch
from scipy.spatial.distance import pdist
from sklearn.base import clone
from sklearn.neighbors import NearestCentroid

from nosograph.embedding import DiagnosticVAE
from nosograph.embedding.models import fit_fold, fit_model
from nosograph.embedding.positions import Positions, along_spectrum, pool_held_out
from nosograph.embedding.recovery import score_run
from nosograph.embedding.relevance import propagate
from nosograph.embedding.simulation import CLUSTERS, draw_points
from nosograph.embedding.span import Span
from nosograph.embedding.summary import relevance_table
from nosograph.errors import InputError

GROUP = np.arange(120) % 3
TRAIN = np.arange(120) < 90
PLANTED = np.arange(30).reshape(3, 10) * 6


def subjects(effect):
    X = np.random.default_rng(0).normal(0.3, 0.2, (120, 190)).astype(np.float32)
    X[np.arange(120)[:, None], PLANTED[GROUP]] += effect
    return X


@pytest.mark.parametrize("shape", [(12, 40), (40, 12)])
def test_the_span_keeps_the_subjects(shape):
    X = np.random.default_rng(0).normal(size=shape)
    span = Span.of(X)
    np.testing.assert_allclose(pdist(span.coordinates(X)), pdist(X), rtol=1e-5)
    np.testing.assert_allclose(span.edges(span.coordinates(X)), X, atol=1e-5)


@pytest.mark.parametrize("name", ["full", "manner1", "full_m1", "manner2_m1", "nca", "pca"])
def test_held_out_subjects_land_with_their_group(name):
    fitted, (z, _) = fit_fold(name, subjects(0.5), GROUP, TRAIN, 0)
    assert not fitted.collapsed
    assert NearestCentroid().fit(z[TRAIN], GROUP[TRAIN]).score(z[~TRAIN], GROUP[~TRAIN]) > 0.85


def test_the_semi_supervised_vae_predicts_the_labels_that_it_embeds_with():
    X = subjects(0.5)
    model = fit_model("svae", X[TRAIN], GROUP[TRAIN], 0, epochs=40).estimator
    assert np.mean(model.network_.classifier(model._inputs(X[~TRAIN])).argmax(1).numpy() == GROUP[~TRAIN]) > 0.9


def test_without_a_margin_manner_2_collapses():
    assert fit_model("manner2", subjects(0.5), GROUP, 0).collapsed


def test_held_out_subjects_do_not_shape_the_fit():
    X, changed, labels = subjects(0.5), subjects(0.5), GROUP.copy()
    changed[-1], labels[~TRAIN] = 0, 0
    first, second = (fit_fold("full", *data, TRAIN, 0, epochs=10)[1].mean for data in ((X, GROUP), (changed, labels)))
    np.testing.assert_array_equal(first[:-1], second[:-1])


@pytest.mark.parametrize("architecture", ["compact", "paper"])
def test_a_seed_fixes_the_map_and_leaves_torchs_own_alone(architecture):
    X, names, before = subjects(0.5)[:30], np.array(["a", "b", "c"])[GROUP[:30]], torch.get_rng_state()
    model = DiagnosticVAE(architecture=architecture, epochs=2)
    z = model.fit_transform(X, names)
    np.testing.assert_array_equal(z, clone(model).fit_transform(X, names))
    assert not np.allclose(z, clone(model).set_params(seed=1).fit_transform(X, names))
    assert torch.equal(before, torch.get_rng_state())
    assert model.history_["contrastive"].shape == (2,)


def test_identical_subjects_are_refused():
    with pytest.raises(InputError, match="same connectivity"):
        DiagnosticVAE().fit(np.ones((6, 4)), GROUP[:6])


def test_relevance_finds_planted_edges():
    X = subjects(0.5)
    fitted, _ = fit_fold("full", X, GROUP, TRAIN, 0)
    sums = fitted.held_out_relevance(X, GROUP, TRAIN)[None]
    table = relevance_table(sums, np.bincount(GROUP[~TRAIN]), "abc", range(20))
    edges = np.transpose(np.triu_indices(20, 1))
    assert set(zip(table["region_a"][:30], table["region_b"][:30], strict=True)) == set(
        map(tuple, edges[PLANTED.ravel()])
    )
    assert np.isin(np.argsort(-sums[0, 1])[:10], PLANTED[1]).sum() >= 8


def test_propagation_through_relus_is_the_gradient():
    torch.manual_seed(0)
    layers = torch.nn.Linear(6, 9), torch.nn.ReLU(), torch.nn.Linear(9, 7), torch.nn.ReLU(), torch.nn.Linear(7, 4)
    encoder, x, directions = torch.nn.Sequential(*layers), torch.randn(5, 6, requires_grad=True), torch.randn(5, 2)
    (encoder(x)[:, :2] * directions).sum().backward()
    np.testing.assert_allclose(propagate(encoder, x, directions.numpy()), x.grad, atol=1e-4)


def test_alignment_undoes_each_folds_rigid_motion_and_nothing_else():
    rng, folds = np.random.default_rng(0), np.arange(120) // 30
    truth = Positions(rng.normal(size=(120, 2)) + np.outer(GROUP, [9, 0]), np.tile(np.diag([1.0, 4]), (120, 1, 1)))
    turns = [np.linalg.qr(rng.normal(size=(2, 2)))[0] * [1, (-1) ** fold] for fold in range(4)]
    by_fold = [truth.moved(rng.normal(size=2), turn, 0) for turn in turns]
    pooled = pool_held_out(by_fold, folds, truth.mean)
    np.testing.assert_allclose(pooled.mean, truth.mean, atol=1e-9)
    np.testing.assert_allclose(pooled.covariance, truth.covariance, atol=1e-9)
    np.testing.assert_allclose(pdist(pool_held_out(by_fold, folds, 3 * truth.mean).mean[:30]), pdist(truth.mean[:30]))
    assert np.corrcoef(along_spectrum(by_fold, folds, truth.mean, GROUP), truth.mean[:, 0])[0, 1] > 0.99


def test_recovery_is_judged_against_the_drawn_points():
    truth = draw_points("linear", 0, 0)
    assert score_run(3 * truth[:, ::-1], truth, collapsed=False)["recovered"]
    assert not score_run(truth, truth, collapsed=True)["recovered"]
    assert not score_run(truth + 5 * (CLUSTERS == "C2")[:, None], truth, collapsed=False)["recovered"]
