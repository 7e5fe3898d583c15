import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from nosograph import connectivity
from nosograph.connectivity import clustering_coefficient, divisive_normalization, pearson
from nosograph.errors import InputError

TOOLBOX = np.load(Path(__file__).parents[1] / "reference" / "brainnetclass.npz")
NETWORKS = ["pearson", "thofc", "ahofc"]


@pytest.mark.parametrize("name", NETWORKS)
def test_networks_match_the_toolbox(name):
    assert_allclose([getattr(connectivity, name)(x) for x in TOOLBOX["timeseries"]], TOOLBOX[name], atol=1e-5)


@pytest.mark.parametrize("name", ["thofc", "ahofc"])
def test_high_order_networks_of_a_stack_ignore_its_diagonal(name):
    from_pearson = getattr(connectivity, f"{name}_from_pearson")
    assert_allclose(from_pearson(TOOLBOX["pearson"] + np.eye(14)), TOOLBOX[name], atol=1e-5)


@pytest.mark.parametrize("name", ["pearson", "ahofc", "dhofc"])
def test_clustering_coefficients_match_the_toolbox(name):
    assert_allclose(clustering_coefficient(TOOLBOX[name], keep_diagonal=True), TOOLBOX[f"clustering_{name}"], atol=1e-5)


def test_clustering_coefficient_of_a_triangle_with_a_tail():
    w = np.array([[1, 0.2, 0.4, 0.5], [0.2, 1, 0.8, -0.9], [0.4, 0.8, 1, 0], [0.5, -0.9, 0, 1]])
    assert_allclose(clustering_coefficient(w), [0.4 / 3, 0.4, 0.4, 0])
    assert w[0, 0] == 1


def test_divisive_normalization():
    w = np.array([-1, -0.25, 0, 1e-9, 0.25])
    assert_allclose(divisive_normalization(w), [-8 / 17, -0.25, 0, 8e-18, 0.25])
    assert_allclose(divisive_normalization(w, exponent=-0.5), [-((17 / 8) ** 0.5), -2, 0, 125002**0.5, 2])
    assert_allclose(divisive_normalization(w, kappa=2, gamma=1, b=0.75, exponent=2)[-1], 0.25)


def test_segments_are_pooled():
    x = TOOLBOX["timeseries"][0]
    assert_allclose(pearson([x[:3], x[3:]]), np.corrcoef(x.T) - np.eye(14), atol=1e-12)


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize("regions", [2, 3, 4, 8])
def test_degenerate_regions_give_finite_symmetric_networks(name, regions):
    x = np.random.default_rng(0).normal(size=(30, 8))
    x[:, 0], x[:, 2], x[:, 3] = 0.1, x[:, 1], -x[:, 1]
    network = getattr(connectivity, name)(x[:, :regions])
    assert np.abs(network).max() <= 1
    assert_array_equal(network, network.T)
    assert not network[0].any()


@pytest.mark.parametrize("subject", [np.ones(5), [], [np.ones((5, 3)), np.ones((5, 4))], np.full((5, 3), np.nan)])
def test_malformed_subjects_are_refused(subject):
    with pytest.raises(InputError, match="Expected"):
        pearson(subject)


def test_the_functions_import_nothing_heavy():
    code = "import sys, nosograph.connectivity; assert not {'sklearn', 'numba', 'scipy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
