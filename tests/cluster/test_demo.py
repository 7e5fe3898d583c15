"""The real workflow on a real SLURM gives the numbers of a local run."""

import subprocess

from tests.cluster.profiles import PROFILE
from tests.workflow.checkout import TOLERANCE, Checkout, assert_same_tables, small_config


def submitted(folder):
    jobs = subprocess.check_output(["squeue", "--noheader", "--states=all", "--format=%Z|%T"], text=True)
    return [line.partition("|")[2] for line in jobs.splitlines() if line.startswith(f"{folder}|")]


def compare(tmp_path, profile, local_arguments, cluster_arguments):
    """The local run goes on meanwhile, and uses the time that the cluster spends waiting."""
    local, cluster, checkout = tmp_path / "local", tmp_path / "on cluster", Checkout(tmp_path / "checkout")
    local.mkdir()
    cluster.mkdir()
    reference = checkout.start(local, *local_arguments(local), "--cores", "1")
    try:
        checkout.run(cluster, *cluster_arguments(cluster), "--cores", "2", *PROFILE[profile])
        assert reference.wait() == 0, (local / "output.txt").read_text()
    finally:
        reference.terminate()
    assert len(submitted(cluster)) > 5
    assert set(submitted(cluster)) == {"COMPLETED"}
    assert_same_tables(local, cluster, TOLERANCE)


def test_the_demo_through_the_slurm_profile(tmp_path):
    compare(tmp_path, "slurm", lambda folder: [], lambda folder: [])
    assert (tmp_path / "on cluster/results/report.html").exists()


def test_the_generic_profile_with_other_shards(tmp_path):
    target = "results/studies/two/metrics.tsv"
    compare(
        tmp_path,
        "generic",
        lambda folder: [target, *small_config(folder)],
        lambda folder: [target, *small_config(folder, subjects_per_job=35)],
    )
