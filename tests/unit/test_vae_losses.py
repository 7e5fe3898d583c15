from itertools import combinations
from math import log

import numpy as np
import pytest
import torch
from scipy.special import softmax

from nosograph.embedding import losses
from nosograph.embedding.architectures import RECIPES
from nosograph.embedding.networks import DiagnosticNetwork

T = torch.tensor


def test_terms_worked_by_hand():
    assert losses.reconstruction(T([[1.0, 2], [0, 0]]), T([[0.0, 0], [0, 3]])) == pytest.approx((2.5 + 4.5) / 2)
    logits = T([[1.0, 3], [1, 1]]).log()
    assert losses.classification(logits, T([1, 0])) == pytest.approx((-log(0.75) - log(0.5)) / 2)
    z, centres = T([[0.0, 0], [2, 0]]), T([[2.0, 0], [0, 4]])
    assert losses.clustering(z, logits, centres) == pytest.approx((0.25 * 2 + 0.75 * 8 + 0.5 * 10) / 2)
    assert losses.entropy(T([[4.0, 1], [0.5, 0.25]]).log()) == pytest.approx(-0.5 * (log(4) + log(0.125)) / 2)


def test_divergence_matches_torchs_distributions():
    mean, deviation = T([[0.5, -1], [2, 0]]), T([[1.0, 0.3], [2, 1]])
    expected = torch.distributions.kl_divergence(*map(torch.distributions.Normal, (mean, 0), (deviation, 1)))
    assert losses.standard_normal_divergence(mean, deviation.square().log()) == pytest.approx(expected.sum(1).mean())


def pair_by_pair(points, labels, margin):
    terms = []
    for i, j in combinations(range(len(points)), 2):
        distance = np.linalg.norm(points[i] - points[j])
        terms.append(0.5 * (distance if labels[i] == labels[j] else max(0, margin - distance)) ** 2)
    return np.mean(terms)


@pytest.mark.parametrize("margin", [0, 1, 2.5])
def test_contrastive_loss_is_the_mean_over_pairs(margin):
    points, labels = np.random.default_rng(0).normal(size=(9, 3)), [0, 0, 3, 1, 1, 0, 1, 1, 0]
    assert losses.contrastive(T(points), T(labels), margin) == pytest.approx(pair_by_pair(points, labels, margin))


def test_coincident_points_have_finite_gradients():
    points = torch.zeros(4, 2, requires_grad=True)
    losses.contrastive(points, T([0, 0, 1, 1]), 1).backward()
    assert points.grad.isfinite().all()


@pytest.mark.parametrize("weight", [0, 0.3, 0.5])
def test_the_total_follows_the_papers_equation(weight):
    torch.manual_seed(0)
    network = DiagnosticNetwork(5, 3, RECIPES["compact", "nosology"], weight, margin=1, scale=2).requires_grad_(False)
    network.centres.normal_()
    x, labels, noise = torch.randn(6, 5), [0, 1, 2, 0, 1, 1], torch.randn(6, 2)
    encoded = network.encoder(x)
    z = encoded[:, :2] + noise * encoded[:, 2:].exp().sqrt()
    q = softmax(network.classifier(z).numpy(), axis=1)
    each = [
        0.5 * np.sum((2 * (x[i] - network.decoder(z[i])).numpy()) ** 2)
        - log(q[i, labels[i]])
        + sum(q[i, c] * 0.5 * np.sum((z[i] - network.centres[c]).numpy() ** 2) for c in range(3))
        - 0.5 * float(encoded[i, 2:].sum())
        for i in range(6)
    ]
    contrast = pair_by_pair(network.projection(z).numpy(), labels, 1) if weight else 0
    expected = (1 - weight) * np.mean(each) + weight * contrast
    assert network(x, T(labels), noise)["total"] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(("setting", "millions"), [("simulation", 12), ("nosology", 22)])
def test_the_papers_widths(setting, millions):
    with torch.device("meta"):
        network = DiagnosticNetwork(9730, 3, RECIPES["paper", setting], 0.5, 0, 1)
    assert round(sum(weights.numel() for weights in network.parameters()) / 1e6) == millions
