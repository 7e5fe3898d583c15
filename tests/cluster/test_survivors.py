"""Retries and dead runs on a real SLURM. `make test-cluster` starts one."""

import subprocess

import pytest

from tests.cluster.profiles import PROFILE
from tests.workflow.checkout import Checkout, probe_config, probe_results, starts, wait_until


@pytest.fixture(scope="module")
def probes(tmp_path_factory):
    return Checkout(tmp_path_factory.mktemp("checkout"), probe=True)


def queue(*options):
    return subprocess.check_output(["squeue", "--noheader", *options], text=True).splitlines()


def set_partition(state):
    subprocess.check_call(["scontrol", "update", "PartitionName=main", f"State={state}"])


@pytest.mark.parametrize("profile", PROFILE)
def test_a_killed_job_is_submitted_again_with_twice_the_memory(probes, tmp_path, profile):
    (tmp_path / "a.order").write_text("die once")
    probes.run(tmp_path, *probe_config(tmp_path, 1), *PROFILE[profile])
    assert probe_results(tmp_path) == ["1", "1"]
    jobs = [line.split("|") for line in queue("--states=all", "--format=%Z|%m %T")]
    assert sorted(job for folder, job in jobs if folder == str(tmp_path)) == [
        "300M COMPLETED",
        "300M FAILED",
        "600M COMPLETED",
    ]


def test_a_dead_runs_running_and_queued_jobs_spoil_nothing(probes, tmp_path):
    (tmp_path / "a.order").write_text("wait")
    (tmp_path / "b.order").write_text("wait")
    # Each job takes all of the node's memory, so one runs while the other waits.
    whole_node = ["--set-resources", "probe:mem_mb=7000"]
    dead = probes.start(tmp_path, *probe_config(tmp_path, 1), *PROFILE["slurm"], *whole_node)
    wait_until(lambda: (starts(tmp_path, "a") or starts(tmp_path, "b")) and len(queue()) == 2)
    dead.kill()
    dead.wait()
    assert sorted(queue("--format=%T")) == ["PENDING", "RUNNING"]

    set_partition("DOWN")  # the queued job starts only after the next run has finished
    try:
        for order in tmp_path.glob("*.order"):
            order.unlink()
        probes.run(tmp_path, *probe_config(tmp_path, 2))
    finally:
        set_partition("UP")
    wait_until(lambda: not queue())
    assert probe_results(tmp_path) == ["2", "2"]
    assert len(starts(tmp_path, "a") + starts(tmp_path, "b")) == 3
    assert "Nothing to be done" in probes.run(tmp_path, *probe_config(tmp_path, 2))
