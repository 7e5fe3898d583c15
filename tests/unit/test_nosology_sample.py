import numpy as np
import pandas as pd
import pytest

from nosograph.config.project import Config
from nosograph.embedding.sample import Sample
from nosograph.errors import InputError
from nosograph.execution.plan import make_plan

PEOPLE = pd.DataFrame({"diagnosis": list("ABCH") * 20, "site": np.repeat(["x", "y"], 40), "family": np.arange(80) // 2})
EDGES = np.random.default_rng(0).normal(size=(80, 15)) + np.repeat([[0], [3]], 40, axis=0)


def sample(people=PEOPLE, edges=EDGES, sites=None, reference=None):
    return Sample.of(people, edges, list("ABC"), "diagnosis", sites, {"covariates": [], "reference": reference})


def test_families_stay_in_one_fold():
    chosen = sample()
    assert chosen.participants.assign(fold=chosen.folds(5, 0)).groupby("family")["fold"].nunique().eq(1).all()


@pytest.mark.parametrize("reference", [None, "H"])
def test_a_held_out_subject_does_not_shape_combat(reference):
    changed = EDGES.copy()
    changed[0] += 9
    before, after = (
        sample(edges=edges, reference=reference).harmonized(np.arange(1, 60))[0] for edges in (EDGES, changed)
    )
    np.testing.assert_array_equal(before[1:], after[1:])
    assert abs(before[:30].mean() - before[30:60].mean()) < 0.5


def test_sites_limit_the_reference_group_too():
    chosen = sample(sites=["y"], reference="H")
    assert (len(chosen.members), len(chosen.group), set(chosen.participants["site"])) == (30, 40, {"y"})


def test_samples_that_cannot_be_cross_validated_are_refused():
    with pytest.raises(InputError, match="'A' has 3 subjects"):
        sample(PEOPLE[:12])
    with pytest.raises(InputError, match="fill only 40 of 50 folds"):
        sample().folds(50, 0)
    with pytest.raises(InputError, match="relatives"):
        sample(PEOPLE.assign(family=PEOPLE["family"].mask(PEOPLE["diagnosis"] == "A", -1))).folds(3, 0)


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"groups": ["ASD", "MDD", "SCZ"]}, "SCZ"),
        ({"sites": ["Atlantis"]}, "Atlantis"),
        ({"scores": ["AQ"]}, "AQ"),
        ({"groups": ["ASD", "MDD", "HC"], "claims": "uto"}, "claims"),
    ],
)
def test_a_wrong_name_stops_the_plan(settings, named):
    study = {"kind": "nosology", "cohort": "c", "groups": ["ASD", "MDD", "SZ"]} | settings
    with pytest.raises(InputError, match=named):
        make_plan(Config.model_validate({"cohorts": {"c": {"layout": "simulated"}}, "studies": {"s": study}}))
