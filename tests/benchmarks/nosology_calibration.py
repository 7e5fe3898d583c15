"""How often the ordering rule makes a claim, with and without a true ordering, at the paper's group sizes.

    python -m tests.benchmarks.nosology_calibration [--repeats 100] [--edges pearson.npy]

Subjects are simulated, or drawn from the real (subjects, edges) array that `--edges` names.
"""

import argparse
from collections import Counter
from itertools import product

import numpy as np

from nosograph.classification.folds import stratified_folds
from nosograph.embedding.models import derived_seed, fit_fold
from nosograph.embedding.positions import pool_held_out
from nosograph.stats.frechet import equal_size_fid
from nosograph.stats.group_distances import GroupDistances
from nosograph.stats.ordering import ALPHA, state_ordering, weigh_evidence

SIZES = [(115, 173, 19), (10, 62, 35)]
# Squared distances of the pairs 1-2, 1-3 and 2-3, as shares of a subject's variance summed over edges
PLANTED = (0.6, 0.3, 0.075)
CONDITIONS = {"shuffled": PLANTED, "equidistant": (0.3, 0.3, 0.3), "planted": PLANTED}


def simulated_subjects(rng, subjects, edges=2016):
    """Like real connectivity: a spread of 0.2 an edge, with a quarter of the variance in one factor."""
    shares = np.r_[0.25, 0.03 / np.arange(1, 21) ** 0.5]
    factors = rng.standard_normal((subjects, len(shares))) * shares**0.5 @ rng.standard_normal((len(shares), edges))
    return 0.2 * (factors + (1 - shares.sum()) ** 0.5 * rng.standard_normal((subjects, edges)))


def plant(rng, X, group, shares):
    """Move the groups' means to the corners of a triangle, in a random plane."""
    ab, ac, bc = np.multiply(shares, X.var(axis=0).sum())
    along = (ab + ac - bc) / (2 * ab**0.5)
    corners = np.array([[0, 0], [ab**0.5, 0], [along, (ac - along**2) ** 0.5]])
    return X + corners[group] @ np.linalg.qr(rng.standard_normal((X.shape[1], 2)))[0].T


def stated_differences(X, group, seed, n_folds):
    """A study's analysis. The networks are trained only where the model-free conditions leave them a say."""
    site = np.zeros(len(X))
    evidence = weigh_evidence(GroupDistances(X, group, site), 999, seed)
    fid = np.full(3, np.nan)
    if evidence.differences["supported"].any():
        folds = stratified_folds(group, site, n_folds, seed)
        fits, maps = zip(
            *(fit_fold("full", X, group, folds != k, derived_seed(seed, k)) for k in range(n_folds + 1)), strict=True
        )
        if np.mean([fitted.collapsed for fitted in fits[:-1]]) <= 0.5:
            mean, covariance = pool_held_out(maps[:-1], folds, maps[-1].mean)
            fid = equal_size_fid(mean, [np.flatnonzero(group == code) for code in range(3)], covariance, seed)
    return evidence.omnibus_p_value, state_ordering(evidence.differences, fid).query("stated")


def count_claims(sizes, condition, repeats, real=None, n_folds=10):
    counts = Counter()
    for seed in range(repeats):
        rng = np.random.default_rng([seed, *sizes])
        group = np.repeat(range(3), sizes)
        X = simulated_subjects(rng, len(group)) if real is None else rng.choice(real, len(group), replace=False)
        X = plant(rng, X, group, CONDITIONS[condition]).astype(np.float32)
        p_value, stated = stated_differences(
            X, rng.permutation(group) if condition == "shuffled" else group, seed, n_folds
        )
        true = (stated["larger"] < stated["smaller"]) & (condition == "planted")
        counts.update(
            omnibus=int(p_value < ALPHA),
            any=int(len(stated) > 0),
            whole=int(true.sum() == 3),
            false=int(not true.all()),
        )
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--repeats", type=int, default=100)
    parser.add_argument("--edges", type=np.load)
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=list(CONDITIONS))
    options = parser.parse_args()
    print("| sizes | condition | runs | omnibus rejects | any claim | whole order claimed | a false claim |")
    print("|---|---|---|---|---|---|---|")
    for condition, sizes in product(options.conditions, SIZES):
        counts = count_claims(sizes, condition, options.repeats, options.edges)
        cells = ["/".join(map(str, sizes)), condition, options.repeats, *counts.values()]
        print("|", " | ".join(map(str, cells)), "|", flush=True)
