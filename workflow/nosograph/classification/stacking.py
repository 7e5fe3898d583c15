"""Kernel ridge regressions on several views, weighted by their leave-one-out performance within site.

All of it is matrix products with the labels, so a thousand shuffled labelings cost little more than the true one.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

PENALTY = 1.0
"""For kernels whose diagonal averages 1."""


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
    duals, fits = np.empty((2, len(kernels), *signs.shape))
    for view, kernel in enumerate(kernels):
        inverse = centred(np.linalg.inv(centred(centred(kernel).T) + PENALTY * np.eye(len(site))))
        duals[view] = inverse @ centred(signs)
        fits[view] = targets - duals[view] / np.where(sizes[site] > 1, inverse.diagonal(), np.inf)[:, None]

    # A view's leave-one-out correlation with the labels, times the root of the sample size
    spreads = _spread(fits)
    evidence = (fits * targets).sum(axis=1) / spreads / (_spread(targets) * np.sqrt(len(site)))
    shares = np.eye(len(kernels))[:, evidence.argmax(axis=0)] if best_only else softmax(evidence, axis=0)
    combined = np.einsum("vnl,vl->nl", fits, shares / spreads)
    spread = _spread(combined)
    duals *= (shares / spreads / spread)[:, None]
    half_gap = np.maximum((combined / spread * targets).sum(axis=0), 0) / np.maximum((targets**2).sum(axis=0), 1e-12)
    fitted = sum(kernel @ dual for kernel, dual in zip(kernels, duals, strict=True))
    means = np.vstack([site_means, np.full(len(site), 1 / len(site))])
    return Stack(duals, means @ (half_gap * signs - fitted), shares)


def _spread(fits: np.ndarray) -> np.ndarray:
    """The standard deviation over subjects; infinite where there is nothing to fit."""
    spread = fits.std(axis=-2)
    return np.where(spread > 1e-9, spread, np.inf)
