"""`kill -9` at ten moments of the real workflow, and the same numbers from other cores and shards."""

import os
import signal
import time

import pytest

from tests.workflow.checkout import TOLERANCE, Checkout, assert_same_tables, small_config, wait_until


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    return Checkout(tmp_path_factory.mktemp("checkout"))


@pytest.fixture(scope="module")
def undisturbed(checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    checkout.run(folder, *small_config(folder), "--cores", "2")
    return folder


def jobs_started(folder):
    return len(list(folder.glob("results/logs/**/*.log")))


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_ten_kills_leave_the_tables_of_an_undisturbed_run(checkout, undisturbed, tmp_path, kill):
    """Each run is the recovery from the last kill, and is itself killed a little further on."""
    arguments = (*small_config(tmp_path), "--cores", "2")
    for moment in range(10):
        run = checkout.start(tmp_path, *arguments)
        goal = jobs_started(undisturbed) * moment // 10
        wait_until(lambda run=run, goal=goal: jobs_started(tmp_path) >= goal or run.poll() is not None, 600)
        time.sleep(0.3 * (moment % 3) if moment else 1.5)
        assert run.poll() is None, (tmp_path / "output.txt").read_text()
        kill(run.pid, signal.SIGKILL)
        run.wait()
    checkout.run(tmp_path, *arguments)
    assert_same_tables(undisturbed, tmp_path, 0)
    assert "Nothing to be done" in checkout.run(tmp_path, *arguments)


def test_neither_cores_nor_shards_change_the_tables(checkout, undisturbed, tmp_path):
    checkout.run(tmp_path, *small_config(tmp_path, subjects_per_job=7), "--cores", "1")
    assert_same_tables(undisturbed, tmp_path, TOLERANCE)
