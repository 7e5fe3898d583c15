"""Kernel ridge regressions on several views, weighted by their leave-one-out performance within site.

All of it is matrix products with the labels, so a thousand shuffled labelings cost little more than the true one.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

PENALTIES = (1.0, 4.0)
"""For kernels whose diagonal averages 1."""
_EVENNESS = 0.5
"""A ridge on the members' weights, which spreads them over members that do about as well."""


@dataclass(frozen=True)
class Stack:
    duals: np.ndarray
    """`(views, training subjects, labelings)`: a score is the sum over views of kernel times duals, plus an offset."""
    offsets: np.ndarray
    """`(sites + 1, labelings)`; the last row is for unseen sites."""
    shares: np.ndarray
    """`(views, labelings)`: each view's part of the weights."""


def fit_stack(kernels: Sequence[np.ndarray], site: np.ndarray, signs: np.ndarray, best_only: bool = False) -> Stack:
    """Fit `signs`, `(subjects, labelings)` of -1 and +1. `site` numbers the sites from 0.

    Each site has its own intercept, so only differences within a site are learned. Scores have about unit variance,
    and are zero midway between the two groups at each site, whatever its case mix.
    """
    sizes = np.bincount(site)
    site_means = (site == np.arange(len(sizes))[:, None]) / sizes[:, None]

    def centred(matrix: np.ndarray) -> np.ndarray:
        return matrix - (site_means @ matrix)[site]

    # Each label's distance from the mean of the others at its site
    targets = centred(signs) * (sizes / np.maximum(sizes - 1, 1))[site, None]
    member_duals, member_fits = [], []
    for kernel in kernels:
        within = centred(centred(kernel).T)
        for penalty in PENALTIES:
            inverse = centred(np.linalg.inv(within + penalty * np.eye(len(site))))
            member_duals.append(inverse @ centred(signs))
            leverage = np.where(sizes[site] > 1, inverse.diagonal(), np.inf)
            member_fits.append(targets - member_duals[-1] / leverage[:, None])
    fits = np.array(member_fits)
    spreads = _spread(fits)
    standardised = (fits / spreads[:, None]).transpose(2, 1, 0)
    weights = np.array([_weigh(*pair, best_only) for pair in zip(standardised, targets.T, strict=True)]).T
    shares = (weights / weights.sum(axis=0)).reshape(len(kernels), len(PENALTIES), -1).sum(axis=1)

    weights /= spreads
    combined = np.einsum("mnl,ml->nl", fits, weights)
    spread = _spread(combined)
    duals = np.array(member_duals) * (weights / spread)[:, None]
    duals = duals.reshape(len(kernels), len(PENALTIES), *signs.shape).sum(axis=1)
    half_gap = np.maximum((combined / spread * targets).sum(axis=0), 0) / np.maximum((targets**2).sum(axis=0), 1e-12)
    fitted = sum(kernel @ dual for kernel, dual in zip(kernels, duals, strict=True))
    means = np.vstack([site_means, np.full(len(site), 1 / len(site))])
    return Stack(duals, means @ (half_gap * signs - fitted), shares)


def _spread(fits: np.ndarray) -> np.ndarray:
    """The standard deviation over subjects; infinite where there is nothing to fit."""
    spread = fits.std(axis=-2)
    return np.where(spread > 1e-9, spread, np.inf)


def _weigh(fits: np.ndarray, target: np.ndarray, best_only: bool) -> np.ndarray:
    """Non-negative weights for the members' `(subjects, members)` leave-one-out fits; equal if none helps."""
    agreement = target @ fits
    if best_only:
        return np.eye(len(agreement))[agreement.argmax()]
    if agreement.max() <= 1e-9:
        return np.ones(len(agreement))
    factor = np.linalg.cholesky(fits.T @ fits + _EVENNESS * len(target) * np.eye(len(agreement)))
    return nnls(factor.T, np.linalg.solve(factor, agreement))[0]
