"""Squared distances between group means in connectivity space, with no embedding in between."""

from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

REFERENCE = -1
"""The group code of subjects who only help to tell sites from groups."""

_CHUNK = 250  # permutations or bootstrap draws held in memory at once
_TINY = 1e-8


class GroupDistances:
    """Cross-validated distances under the model: connectivity = site + group + noise.

    The squared distance between two sample means is inflated by each subject's product with itself, most in small
    groups. Its estimate from the residuals is subtracted. At one site that is exactly the mean of
    (a_i − b_k)·(a_j − b_l) over i ≠ j and k ≠ l: every split into two independent halves at once. It can be negative.

    `group` holds codes from 0, or `REFERENCE`. Relatives of one group and site are averaged and count once.
    Arrays over pairs follow `pairs`. A pair that nothing links across sites has the distance NaN.
    """

    def __init__(self, X: NDArray, group: NDArray, site: NDArray, family: NDArray | None = None) -> None:
        keys = [np.arange(len(X)) if family is None else family, group, pd.factorize(site)[0]]
        units = pd.DataFrame(X, dtype=float).groupby(keys).mean()
        self._group, self._site = (units.index.get_level_values(level).to_numpy() for level in (1, 2))
        centred = (units - units.groupby(self._site).transform("mean")).to_numpy()
        self._gram = centred @ centred.T

        self.pairs = list(combinations(range(group.max() + 1), 2))
        sites = [set(self._site[self._group == code]) for code in range(group.max() + 1)]
        self.share_site = np.array([bool(sites[a] & sites[b]) for a, b in self.pairs])

        same_site = self._site[:, None] == self._site
        site_mean = same_site / same_site.sum(axis=1)
        members = np.eye(group.max() + 2)[self._group]  # the reference group takes the last column
        self._design = members - site_mean @ members
        self._solve = np.linalg.pinv(self._design, rcond=_TINY)
        self._contrasts = np.array([np.subtract(*np.eye(members.shape[1])[[a, b]]) for a, b in self.pairs])
        self._weights = self._contrasts @ self._solve
        self._residual = np.eye(len(units)) - site_mean - self._design @ self._solve
        free = self._residual.diagonal()
        self._inflation = np.divide(1, free, out=np.zeros_like(free), where=free > _TINY)
        # A subject that the model fits exactly has no residual, and is given the pooled noise.
        lone = np.square(self._weights) @ (free <= _TINY) / max(free.sum(), _TINY)
        self._noise_weights = np.square(self._weights) * self._inflation + lone[:, None]

        linked = np.isclose(self._weights @ self._design, self._contrasts, atol=1e-6).all(axis=1)
        self.distances = np.where(linked, self._estimate(np.arange(len(units))[None])[0], np.nan)

    def _estimate(self, orders: NDArray) -> NDArray:
        """Distances, (orders, pairs), when subject i takes the diagnosis of subject `order[i]` at its own site."""
        solve, design = self._solve[:, orders].swapaxes(0, 1), self._design[orders]
        with_effects = (solve.reshape(-1, solve.shape[2]) @ self._gram).reshape(solve.shape).swapaxes(1, 2)
        effects = solve @ with_effects
        residuals = self._gram.diagonal() + ((design @ effects - 2 * with_effects) * design).sum(axis=2)
        noise = np.einsum("pon,on->op", self._noise_weights[:, orders], residuals)
        return ((self._contrasts @ effects) * self._contrasts).sum(axis=2) - noise

    def _p_value(self, shuffled: NDArray, mix: NDArray, permutations: int, rng: np.random.Generator) -> float:
        """Tests the weighted sum `mix` of distances, by shuffling the given groups' diagnoses within site."""
        observed = self._estimate(np.arange(len(self._gram))[None])[0] @ mix
        tie = 1e-10 * self._gram.diagonal().mean() * mix.sum()
        strata = [np.flatnonzero(np.isin(self._group, shuffled) & (self._site == s)) for s in np.unique(self._site)]
        exceeded = 0
        for done in range(0, permutations, _CHUNK):
            orders = np.tile(np.arange(len(self._gram)), (min(_CHUNK, permutations - done), 1))
            for rows in strata:
                orders[:, rows] = rng.permuted(orders[:, rows], axis=1)
            exceeded += int((self._estimate(orders) @ mix >= observed - tie).sum())
        return (1 + exceeded) / (1 + permutations)

    def omnibus_p_value(self, permutations: int, seed: int) -> float:
        """Do any groups that share a site differ? Each distance counts by its precision. NaN if none share one."""
        if not self.share_site.any():
            return np.nan
        mix = self.share_site / np.maximum(np.square(self._weights).sum(axis=1), _TINY)
        return self._p_value(np.unique(self.pairs), mix, permutations, np.random.default_rng(seed))

    def p_values(self, permutations: int, seed: int) -> NDArray:
        """Each pair's permutation test, uncorrected; NaN where its groups share no site."""
        rng = np.random.default_rng(seed)
        tests = zip(self.pairs, np.eye(len(self.pairs)), self.share_site, strict=True)
        return np.array(
            [self._p_value(np.array(pair), mix, permutations, rng) if shared else np.nan for pair, mix, shared in tests]
        )

    def bootstrap(self, draws: int, seed: int) -> NDArray:
        """Plausible true distances, (draws, pairs), by a wild bootstrap of the residuals.

        Resampling subjects would pair a subject with its own copy, and bring back the bias that the estimate removes.
        """
        standardise = np.sqrt(self._inflation)[:, None] * self._residual
        projected = standardise @ self._gram
        with_difference = projected @ self._weights.T
        products = projected @ standardise.T
        # Fitting makes residuals correlate; taking that out also empties the diagonal.
        lengths = np.sqrt(np.maximum(products.diagonal(), 0) * self._inflation)
        products -= self._residual * np.outer(lengths, lengths)
        member = self._group % self._design.shape[1]
        freedom = np.maximum(np.bincount(member, self._residual.diagonal()), 1)

        rng = np.random.default_rng(seed)
        errors = []
        for done in range(0, draws, _CHUNK):
            noise = rng.standard_normal((min(_CHUNK, draws - done), len(products)))
            # A small group's variance is itself uncertain, as in Student's t.
            widening = np.sqrt(freedom / rng.chisquare(freedom, (len(noise), len(freedom))))[:, member]
            linear = 2 * (noise * widening) @ (self._weights.T * with_difference)
            quadratic = [((noise * weights) @ products * (noise * weights)).sum(axis=1) for weights in self._weights]
            errors.append(linear + np.transpose(quadratic))
        return self.distances - np.concatenate(errors)
