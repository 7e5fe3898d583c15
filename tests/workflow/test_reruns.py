"""What each kind of change reruns in the real workflow: one small run, then a dry run for each change."""

import copy
import os
from contextlib import contextmanager

import numpy as np
import pytest
import yaml

from tests.workflow.checkout import Checkout

STUDY = {
    "kind": "classification",
    "cohort": "clinic",
    "groups": ["SZ", "BP"],
    "pipelines": ["pearson_edges_lasso", "dhofc"],
    "folds": 3,
    "permutations": 0,
}
CONFIG = {
    "cohorts": {"clinic": {"participants": "participants.tsv", "timeseries": "{participant_id}.npy"}},
    "studies": {"first": STUDY},
}
TARGET = "results/studies/first/metrics.tsv"
COHORT = {"read_scans", "assemble_cohort"}
STATIC = {"compute_networks"}
DYNAMIC = {"cluster_edges", "compute_dhofc"}
SCORING = {"evaluate_pipeline", "summarize_study"}


class Finished:
    def __init__(self, folder, checkout):
        self.folder, self.checkout = folder, checkout
        random = np.random.default_rng(0)
        for subject in range(18):
            np.save(folder / f"s{subject}.npy", random.normal(size=(80 + subject, 12)))
        rows = [f"s{subject}\t{STUDY['groups'][subject % 2]}\n" for subject in range(18)]
        (folder / "participants.tsv").write_text("participant_id\tdiagnosis\n" + "".join(rows))
        checkout.run(folder, TARGET, *self.arguments(CONFIG))

    def arguments(self, config):
        (self.folder / "config.yaml").write_text(yaml.safe_dump(config))
        return "--configfile", "config.yaml", "--cores", "2"

    def pending(self, config=CONFIG, target=TARGET):
        return self.checkout.pending_rules(self.folder, target, *self.arguments(config))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return Finished(tmp_path_factory.mktemp("run"), Checkout(tmp_path_factory.mktemp("checkout")))


@contextmanager
def restored(file):
    content, status = file.read_bytes(), file.stat()
    try:
        yield file
    finally:
        file.write_bytes(content)
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def changed(**settings):
    config = copy.deepcopy(CONFIG)
    config["studies"]["first"] |= settings
    return config


def test_nothing_reruns_without_a_change_even_from_another_installation(run, tmp_path):
    assert run.pending() == set()
    assert Checkout(tmp_path).pending_rules(run.folder, TARGET, *run.arguments(CONFIG)) == set()


def test_an_older_dated_input_of_the_same_size_reruns_all_that_follows(run):
    with restored(run.folder / "s3.npy") as file:
        np.save(file, np.random.default_rng(1).normal(size=(83, 12)))
        os.utime(file, (1e9, 1e9))
        assert run.pending() >= COHORT | STATIC | DYNAMIC | SCORING


def test_an_edited_participants_table_reruns_the_scores(run):
    with restored(run.folder / "participants.tsv") as file:
        file.write_text(file.read_text().replace("s0\tSZ", "s0\tBP"))
        assert run.pending() >= {"assemble_cohort", "assign_folds"} | SCORING


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"permutations": 19}, SCORING),
        ({"seed": 5}, {"assign_folds"} | DYNAMIC | SCORING),
        ({"pipelines": [*STUDY["pipelines"], "thofc_edges_lasso", "dhofc_dn"]}, SCORING),
    ],
)
def test_a_setting_reruns_what_uses_it_and_nothing_upstream(run, settings, expected):
    assert run.pending(changed(**settings)) == expected


def test_a_new_study_computes_no_connectivity(run):
    config = changed()
    config["studies"]["second"] = STUDY | {"pipelines": ["ahofc_edges_lasso"]}
    assert run.pending(config) == set()
    assert run.pending(config, TARGET.replace("first", "second")) == {"assign_folds"} | SCORING


@pytest.mark.parametrize(
    ("module", "expected"),
    [("harmonization.py", SCORING), ("connectivity/ward.py", DYNAMIC | SCORING), ("embedding/vae.py", set())],
)
def test_an_edited_module_reruns_the_steps_that_import_it(run, module, expected):
    with restored(run.checkout.root / "workflow/nosograph" / module) as file:
        file.write_text(file.read_text() + "\nEDITED = True\n")
        assert run.pending() == expected
