"""dHOFC with ten times the subjects and with large atlases, and what the approximation loses against exact Ward."""

import numpy as np

from nosograph.connectivity import cluster_edges
from nosograph.connectivity.subject import segments
from nosograph.connectivity.windows import add_edge_series, window_chunks
from tests.benchmarks.dhofc import REGIONS, SUBJECTS, WINDOW, SimulatedSeries, measure
from tests.benchmarks.timing import Row, timed

COUNTS = (50, 200, 800)


def within_cluster_squares(series, labelings):
    """For each labeling, on the edges' whole window series."""
    totals = np.zeros(len(labelings))
    for subject in series:
        for chunk in window_chunks(segments(subject), WINDOW, 1):
            edges = np.zeros((len(labelings[0]), chunk.size), np.float32)
            add_edge_series(chunk.values, np.ones(chunk.size, np.float32), edges, 0)
            totals += np.square(edges).sum(dtype=float)
            for index, labels in enumerate(labelings):
                sizes = np.bincount(labels)
                sums = np.add.reduceat(edges[np.argsort(labels)], np.cumsum(sizes) - sizes)
                totals[index] -= (np.square(sums).sum(axis=1, dtype=float) / sizes).sum()
    return totals


def approximation(series, name):
    def tree(exact):
        return cluster_edges(series, np.zeros(len(series), int), [()], WINDOW, exact=exact)[0]

    (approximate, seconds), (exact, exact_seconds) = timed(tree, False), timed(tree, True)
    squares = within_cluster_squares(series, [each.cut(count) for each in (approximate, exact) for count in COUNTS])
    excess = squares[: len(COUNTS)] / squares[len(COUNTS) :] - 1
    note = ", ".join(f"{share:+.1%} at c={count}" for share, count in zip(excess, COUNTS, strict=True))
    return Row(f"approximate Ward, {name}", seconds, "exact Ward", exact_seconds, f"within-cluster squares {note}")


def many_subjects():
    (base, base_memory), (seconds, memory) = measure(SUBJECTS, REGIONS), measure(10 * SUBJECTS, REGIONS)
    note = f"{seconds / base:.1f}x the time and {memory / base_memory:.2f}x the memory"
    return Row("in-fold dHOFC, 4,710 subjects", seconds, "471 subjects", base, note)


def many_regions():
    seconds, memory = measure(SUBJECTS, 400)
    return Row("in-fold dHOFC, 400 regions", seconds, note=f"approximate Ward; peak memory {memory:.2f} GB")


def run():
    return [
        many_subjects(),
        many_regions(),
        approximation(SimulatedSeries(SUBJECTS, 105), "105 regions, 471 subjects"),
        approximation(SimulatedSeries(100, 200), "200 regions, 100 subjects"),
    ]
