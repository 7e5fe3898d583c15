"""In-fold dHOFC at paper 1's size: 471 subjects, 105 regions, 210 volumes, w=10, c=50, 10 folds."""

from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist
from threadpoolctl import threadpool_info, threadpool_limits

from nosograph.connectivity import cluster_edges, dynamic_networks
from nosograph.execution.resources import peak_megabytes
from tests.benchmarks.timing import Row, timed

SUBJECTS, REGIONS, VOLUMES, WINDOW, CLUSTERS, FOLDS = 471, 105, 210, 10, 50, 10
WINDOWS = VOLUMES - WINDOW + 1


class SimulatedSeries(Sequence):
    """Regions that mix 12 shared signals with noise, made on demand as a store of scans would read them."""

    def __init__(self, subjects, regions):
        self.subjects = subjects
        self.mixing = np.random.default_rng(0).standard_normal((12, regions), np.float32)

    def __len__(self):
        return self.subjects

    def __getitem__(self, index):
        random = np.random.default_rng([1, range(self.subjects)[index]])
        noise = random.standard_normal((VOLUMES, self.mixing.shape[1]), np.float32)
        return random.standard_normal((VOLUMES, 12), np.float32) @ self.mixing + 3 * noise


def cores():
    return min(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")


def in_fold_dhofc(series):
    """Every fold's clusters, then every subject's network in every fold, a subject to a core as in the workflow."""
    trees = cluster_edges(series, np.arange(len(series)) % FOLDS, [(fold,) for fold in range(FOLDS)], WINDOW)
    labelings = np.array([tree.cut(CLUSTERS) for tree in trees])
    with ThreadPoolExecutor(cores()) as pool, threadpool_limits(1):
        return sum(pool.map(lambda row: dynamic_networks(series[row], labelings, WINDOW).sum(), range(len(series))))


def _measure(subjects, regions):
    in_fold_dhofc(SimulatedSeries(FOLDS, 12))  # compiles, or loads the compiled code
    seconds = timed(in_fold_dhofc, SimulatedSeries(subjects, regions))[1]
    return seconds, peak_megabytes() / 1000


def measure(subjects, regions):
    """Seconds and peak gigabytes of `in_fold_dhofc`, in a process of its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_measure, subjects, regions).result()


def window_series(x):
    """(windows, edges) by the definition: one correlation matrix a window."""
    upper = np.triu_indices(x.shape[1], 1)
    return np.array([np.corrcoef(x[t : t + WINDOW].T)[upper] for t in range(len(x) - WINDOW + 1)])


def direct_seconds(part=4):
    """Windows once, `pdist` and Ward in each fold, with the work shared perfectly among the cores."""
    series = SimulatedSeries(part, REGIONS)
    edges, windows = timed(lambda: np.ascontiguousarray(np.concatenate([window_series(x) for x in series]).T))
    distances, pairs = timed(pdist, edges)
    ward = timed(linkage, distances, "ward")[1]
    return (SUBJECTS / part * (windows + (FOLDS - 1) * pairs) + FOLDS * ward) / cores()


def gram_seconds():
    edges = np.random.default_rng(0).random((REGIONS * (REGIONS - 1) // 2, SUBJECTS * WINDOWS), np.float32)
    return timed(np.matmul, edges, edges.T)[1]


def run():
    seconds, gigabytes = measure(SUBJECTS, REGIONS)
    gram, feature = gram_seconds(), "in-fold dHOFC, 10 folds"
    return [
        Row(feature, seconds, "one bare float32 Gram product", gram, f"peak memory {gigabytes:.2f} GB"),
        Row(feature, seconds, "a Gram product for each fold", (FOLDS - 1) * gram, "baseline: 10 x 0.9 of the above"),
        Row(
            feature, seconds, "`corrcoef`, `pdist` and Ward", direct_seconds(), "baseline extrapolated from 4 subjects"
        ),
    ]
