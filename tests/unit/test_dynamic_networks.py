from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist
from threadpoolctl import threadpool_limits

from nosograph.connectivity import DynamicHOFC, EdgeTree, cluster_edges, dynamic_networks, load_trees, save_trees, sizes
from nosograph.connectivity.ward import ward
from nosograph.errors import InputError

TOOLBOX = np.load(Path(__file__).parents[1] / "reference" / "brainnetclass.npz")


def cohort(subjects, regions, seed=0):
    """Simulated subjects with three networks, unequal lengths and a gap."""
    random = np.random.default_rng(seed)
    lengths = random.integers(40, 90, subjects)
    scans = [random.normal(size=(n, 3))[:, np.arange(regions) % 3] + random.normal(size=(n, regions)) for n in lengths]
    return [[scan[:17], scan[17:]] for scan in scans]


def window_series(subjects, window, step=1):
    """(edges, windows), by the definition."""
    upper = np.triu_indices(subjects[0][0].shape[1], 1)
    pieces = [piece for subject in subjects for piece in subject]
    windows = [piece[t : t + window] for piece in pieces for t in range(0, len(piece) - window + 1, step)]
    return np.array([np.corrcoef(values.T)[upper] for values in windows]).T


def same_partition(a, b):
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))


def same_tree(a, b):
    return all(
        np.array_equal(getattr(a, field), getattr(b, field)) for field in ("leaves", "merges", "costs", "method")
    )


def test_partition_and_networks_match_the_toolbox():
    model = DynamicHOFC(int(TOOLBOX["window"]), int(TOOLBOX["n_clusters"]), int(TOOLBOX["step"]))
    networks = model.fit_transform(list(TOOLBOX["timeseries"]))
    theirs = TOOLBOX["edge_cluster"]
    assert same_partition(model.labels_, theirs)
    order = model.labels_[np.unique(theirs, return_index=True)[1]]
    assert_allclose(networks[:, order][:, :, order], TOOLBOX["dhofc"], atol=1e-5)


@pytest.mark.parametrize(("window", "step"), [(10, 1), (7, 3)])
def test_each_training_set_gets_scipys_tree(window, step):
    series, blocks = cohort(13, 16), np.array([0, 1, 2, 5] * 3 + [-1])
    held_out = [(), (1,), (0, 5)]
    for excluded, tree in zip(held_out, cluster_edges(series, blocks, held_out, window, step), strict=True):
        training = [subject for subject, block in zip(series, blocks, strict=True) if block not in (-1, *excluded)]
        expected = linkage(window_series(training, window, step), "ward")
        assert_allclose(tree.costs, expected[:, 2] ** 2 / 2, rtol=1e-4)
        assert all(same_partition(tree.cut(c), fcluster(expected, c, "maxclust")) for c in (1, 2, 9, 50, 120))


def test_edges_span_several_tiles():
    series = cohort(2, 66)
    expected = linkage(window_series(series, 10), "ward")
    assert_allclose(DynamicHOFC().fit(series).tree_.costs, expected[:, 2] ** 2 / 2, rtol=1e-4)


def test_long_scans_span_chunks_and_batches():
    series = [[np.random.default_rng(0).normal(size=(5000, 5)) * 1e-3 + 1e4]]
    model = DynamicHOFC(n_clusters=4).fit(series)
    edges = window_series(series, 10)
    assert_allclose(model.tree_.costs, linkage(edges, "ward")[:, 2] ** 2 / 2, rtol=1e-4)
    means = [edges[model.labels_ == cluster].mean(axis=0) for cluster in range(4)]
    assert_allclose(model.transform(series)[0], np.corrcoef(means), atol=1e-5)


def test_ward_with_sizes_equals_ward_on_repeated_points():
    random = np.random.default_rng(1)
    points, counts = random.normal(size=(300, 4)), random.integers(1, 5, 300)
    leaves = np.repeat(np.arange(300), counts)
    tree = EdgeTree(leaves, *ward(pdist(points, "sqeuclidean").astype(np.float32), counts), "")
    expected = linkage(points[leaves], "ward")
    assert_allclose(tree.costs, expected[-299:, 2] ** 2 / 2, rtol=1e-4)
    assert same_partition(tree.cut(20), fcluster(expected, 20, "maxclust"))


@pytest.mark.parametrize("exact", [True, False])
def test_a_held_out_subject_changes_no_bit_of_its_folds_tree(exact):
    series, blocks = cohort(9, 14), np.arange(9) % 3
    before = cluster_edges(series, blocks, [(0,), (0, 2), (1,)], 10, exact=exact)
    series[0] = np.random.default_rng(5).normal(size=(333, 14))
    after = cluster_edges(series, blocks, [(0,), (0, 2), (1,)], 10, exact=exact)
    assert [same_tree(a, b) for a, b in zip(before, after, strict=True)] == [True, True, False]


@pytest.mark.parametrize("exact", [True, False])
def test_neither_scratch_files_nor_threads_change_a_bit(exact, tmp_path, monkeypatch):
    arguments = (cohort(30, 50), np.arange(30) % 3, [(0,), (1,)], 10)
    with threadpool_limits(1):
        expected = cluster_edges(*arguments, exact=exact)
    monkeypatch.setattr(sizes, "BLOCKS_IN_MEMORY_BYTES", 0)
    with threadpool_limits(2):
        trees = cluster_edges(*arguments, scratch=tmp_path, exact=exact)
    assert all(map(same_tree, trees, expected))
    assert not list(tmp_path.iterdir())


def test_the_approximation_explains_nearly_as_much_as_exact_ward(monkeypatch):
    series = cohort(40, 30)
    edges = window_series(series, 10)
    edges -= edges.mean(axis=0)

    def explained(tree):
        labels = tree.cut(12)
        return sum(np.square(edges[labels == c].sum(axis=0)).sum() / (labels == c).sum() for c in range(12))

    exact = DynamicHOFC().fit(series).tree_
    monkeypatch.setattr(sizes, "EXACT_REGIONS", 29)
    approximate = DynamicHOFC().fit(series).tree_
    assert exact.method == "exact Ward"
    assert approximate.method.startswith("approximate")
    assert explained(approximate) > 0.9 * explained(exact)


def test_networks_for_several_labelings_follow_the_definition():
    (subject,) = cohort(1, 9)
    labelings = np.array([np.random.default_rng(seed).permutation(36) % 5 for seed in range(3)])
    edges = window_series([subject], 8, 2)
    networks = dynamic_networks(subject, labelings, 8, 2)
    for labels, network in zip(labelings, networks, strict=True):
        assert_allclose(network, np.corrcoef([edges[labels == c].mean(axis=0) for c in range(5)]), atol=1e-5)
        assert_array_equal(network, dynamic_networks(subject, labels[None], 8, 2)[0])


def test_degenerate_subjects_give_finite_networks():
    x = np.random.default_rng(0).normal(size=(40, 6))
    x[5:25, 0], x[:, 2] = 0.1, x[:, 1]
    subjects = [x, [x[:9], x[9:18]], x[:10], np.ones((30, 6))]
    networks = DynamicHOFC(n_clusters=4).fit_transform(subjects)
    assert np.abs(networks[0]).max() <= 1
    assert_array_equal(networks[1:], [np.eye(4)] * 3)


def test_tied_edges_are_still_cut_into_the_asked_count_and_numbered_in_order():
    tree = DynamicHOFC(n_clusters=3).fit([np.ones((20, 8))]).tree_
    for count in (1, 5, 28):
        labels, first_edges = np.unique(tree.cut(count), return_index=True)
        assert_array_equal(labels, np.arange(count))
        assert_array_equal(first_edges, np.sort(first_edges))


def test_trees_survive_saving(tmp_path):
    trees = [cluster_edges(cohort(2, 8), [0, 1], [()], 10, exact=exact)[0] for exact in (True, False)]
    save_trees(tmp_path / "trees", trees)
    assert all(same_tree(a, b) for a, b in zip(trees, load_trees(tmp_path / "trees"), strict=True))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: DynamicHOFC(window=500).fit(cohort(2, 12)), "500 volumes in a row"),
        (lambda: DynamicHOFC(window=1).fit(cohort(2, 12)), "window of 2 or more"),
        (lambda: DynamicHOFC().fit(cohort(2, 5)), "1 to 10 clusters"),
        (lambda: DynamicHOFC().fit(cohort(1, 12) + cohort(1, 13)), "subject 1 has 13"),
        (lambda: DynamicHOFC().fit(cohort(2, 12)).transform(cohort(1, 13)), "13 regions"),
        (lambda: cluster_edges(cohort(2, 5), [0, -1], [(0,)], 10), "without training subjects"),
    ],
)
def test_impossible_requests_name_the_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()
