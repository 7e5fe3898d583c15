from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from nosograph.stats.group_distances import REFERENCE, GroupDistances
from nosograph.stats.nosology_claims import COUNTS, nosology_claims
from nosograph.stats.ordering import paired_t_tests, scale_to_line, state_ordering, weigh_evidence
from nosograph.stats.scores import score_correlations
from tests.benchmarks.nosology_calibration import SIZES, count_claims

MEANS = np.pad([[0, 0], [4, 0], [3, 1], [1, 1]], ((0, 0), (0, 28)))  # the last row is the reference group's
TRUE = [16, 10, 2]


def sample(cells, seed, effect=1):
    """`cells` maps (group, site) to a count; sites differ far more than groups."""
    rng = np.random.default_rng(seed)
    group, site = np.repeat(list(cells), list(cells.values()), axis=0).T
    return effect * MEANS[group] + 5 * rng.normal(size=(3, 30))[site] + rng.normal(size=(len(group), 30)), group, site


def test_one_site_gives_the_mean_over_independent_pairs():
    X, group, site = sample({(0, 0): 4, (1, 0): 6, (2, 0): 3}, 0)
    a, b = X[group == 0], X[group == 2]
    products = [(p - r) @ (q - s) for p, q in permutations(a, 2) for r, s in permutations(b, 2)]
    assert GroupDistances(X, group, site).distances[1] == pytest.approx(np.mean(products))


UNEVEN = {(0, 0): 30, (0, 1): 4, (1, 0): 5, (1, 1): 30, (2, 0): 2, (2, 1): 6, (2, 2): 1}
BRIDGED = {(0, 0): 20, (2, 0): 8, (1, 1): 20, (REFERENCE, 0): 10, (REFERENCE, 1): 10}


@pytest.mark.parametrize("cells", [UNEVEN, BRIDGED])
def test_distances_are_unbiased_and_their_intervals_cover(cells):
    models = [GroupDistances(*sample(cells, seed)) for seed in range(150)]
    estimates = np.array([model.distances for model in models])
    assert (abs(estimates.mean(axis=0) - TRUE) < 3.5 * stats.sem(estimates)).all()
    low, high = np.stack([np.quantile(model.bootstrap(250, 0), [0.025, 0.975], axis=0) for model in models], axis=1)
    assert (((low < TRUE) & (high > TRUE)).mean(axis=0) > 0.92).all()


def test_site_alone_is_not_taken_for_diagnosis():
    p_values = [GroupDistances(*sample(UNEVEN, seed, effect=0)).omnibus_p_value(99, seed) for seed in range(100)]
    assert stats.kstest(p_values, "uniform").pvalue > 0.01


def test_a_third_groups_difference_does_not_reach_a_pairs_test():
    X, group, site = sample({(0, 0): 20, (1, 0): 20, (2, 0): 20}, 0, effect=0)
    before = GroupDistances(X, group, site).p_values(199, 0)
    after = GroupDistances(X + (group == 2)[:, None], group, site).p_values(199, 0)
    assert after.tolist() == [before[0], 1 / 200, 1 / 200]


def test_groups_that_share_no_site_get_no_test_and_no_ordering():
    X, group, site = sample(BRIDGED, 0, effect=5)
    evidence = weigh_evidence(GroupDistances(X, group, site), 99, 0)
    assert evidence.distances["p_value"].isna().tolist() == [True, False, True]
    assert (evidence.differences["low"] > 0).all() and not evidence.differences["supported"].any()
    alone = GroupDistances(X[group >= 0], group[group >= 0], site[group >= 0])
    assert np.isnan(alone.distances).tolist() == [True, False, True]


def test_relatives_count_once():
    X, group, site = sample(UNEVEN, 0)
    twins = np.tile(np.arange(len(X)), 2)
    doubled = GroupDistances(X[twins], group[twins], site[twins], family=twins)
    np.testing.assert_allclose(doubled.distances, GroupDistances(X, group, site).distances)


def test_an_ordering_needs_the_map_to_agree():
    differences = weigh_evidence(GroupDistances(*sample(UNEVEN, 0, effect=5)), 99, 0).differences
    assert state_ordering(differences, np.array([3, 2, 1]))["stated"].all()
    assert state_ordering(differences, np.array([3, 1, 2]))["stated"].tolist() == [True, True, False]
    assert not state_ordering(differences, np.full(3, np.nan))["stated"].any()


@pytest.mark.parametrize("sizes", SIZES)
def test_calibration_in_small(sizes):
    assert count_claims(sizes, "shuffled", 10)["any"] <= 1
    planted = count_claims(sizes, "planted", 2, n_folds=3)
    assert (planted["any"], planted["false"]) == (2, 0)


def test_paired_t_tests_match_scipy():
    fid = np.random.default_rng(0).normal(size=(10, 3)) + [0, 2, 0]
    fid[0, 2] = np.nan
    table, expected = paired_t_tests(fid, "abc"), stats.ttest_rel(fid[1:, 1], fid[1:, 2])
    assert table.iloc[2][["t", "p_bonferroni"]].tolist() == pytest.approx([expected.statistic, 3 * expected.pvalue])


def test_scaling_recovers_points_on_a_line():
    np.testing.assert_allclose(scale_to_line(np.array([25, 4, 9]), 3), np.array([0, 5, 2]) - 7 / 3)


def test_a_score_that_restates_the_diagnosis_vanishes_within_groups():
    rng, group = np.random.default_rng(0), np.arange(300) % 3
    z, score = rng.normal(size=(2, 300)) + 4 * group
    positions = pd.DataFrame({"diagnosis": group.astype(str), "spectrum": z, "z1": z, "z2": z})
    table = score_correlations(positions, pd.DataFrame({"s": score, "empty": np.nan}), ["0", "1", "2"])
    rho = table[table["axis"] == "spectrum"].set_index(["score", "among"])["rho"]
    assert rho["s", "all subjects"] == pytest.approx(stats.spearmanr(z, score).statistic)
    assert rho["s", "1"] == pytest.approx(stats.spearmanr(z[1::3], score[1::3]).statistic)
    assert abs(rho["s", "within groups"]) < 0.15 and rho["empty"].isna().all()


def test_claims_follow_the_ordering_rule():
    ordering = pd.DataFrame(
        [("ASD–MDD", "SZ–ASD", 3, 1, 5, True, True), ("SZ–MDD", "ASD–MDD", 3, 1, 5, True, True)],
        columns=["larger", "smaller", "difference", "low", "high", "share_site", "stated"],
    )
    scores = pd.DataFrame(
        [("AQ", "all subjects", "spectrum", -0.5, -0.6, -0.4)],
        columns=["score", "among", "axis", "rho", "rho_low", "rho_high"],
    )
    edges = pd.DataFrame({"region_a": ["Caudate_L"] * 2, "region_b": ["Precuneus_R", "Cuneus_R"]})

    def claims(ordering, counts=COUNTS["hushowa"]):
        return nosology_claims("hushowa", counts, ordering, scores, edges, simulated=False)

    table = claims(ordering)
    assert table["verdict"].tolist()[:4] == ["reproduced", "not reproduced", "reproduced", "no verdict: not estimated"]
    assert table["ours"].iloc[-1] == 2
    assert set(claims(ordering.assign(stated=False))["verdict"][:2]) == {"undecided"}
    assert claims(ordering.assign(share_site=False))["verdict"][0].startswith("no verdict")
    assert claims(ordering, COUNTS["uto"])["verdict"].str.startswith("no verdict").all()
