"""One run at a time in a folder, and no job of a dead run beside it.

Both locks are POSIX record locks, which the kernel drops when their holder dies. A run holds `run.lock` and writes its
name to `current`. Its jobs share `jobs.lock`, and quit as soon as `current` names another run. So a new run that has
written its name and then got `jobs.lock` knows that no earlier job, local or on a cluster, can touch a file again.
"""

import errno
import fcntl
import os
import shutil
import socket
import sys
import threading
import time
import uuid
from pathlib import Path

from nosograph.errors import InputError

STATE = Path(".snakemake/nosograph")
STAGING = Path("results/work/staging")
"""Unfinished outputs. It lies under results/ so that publishing one is a rename."""

_CURRENT = STATE / "current"
_POLL_SECONDS = 0.5
_PATIENCE_SECONDS = 30


def claim_folder() -> str:
    """Takes the working directory until this process ends, and returns the run's name."""
    STATE.mkdir(parents=True, exist_ok=True)
    if not _try_lock(_open("run.lock")):
        holder = f" ({_CURRENT.read_text()})" if _CURRENT.exists() else ""
        raise InputError(f"this folder is in use by another run{holder}. Wait for it, stop it, or use another folder.")
    run = f"pid-{os.getpid()}-on-{socket.gethostname()}-{uuid.uuid4().hex[:8]}"
    _CURRENT.write_text(run)
    jobs = _open("jobs.lock")
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not _try_lock(jobs) and time.monotonic() < deadline:  # a suspended job quits when it wakes
        time.sleep(_POLL_SECONDS / 5)
    os.close(jobs)
    shutil.rmtree(STAGING, ignore_errors=True)
    return run


def join_run(run: str) -> None:
    """Makes this process a job of `run`: it quits, now or later, once another run has the folder."""
    fcntl.lockf(_open("jobs.lock"), fcntl.LOCK_SH)
    quit_if_superseded(run)

    def watch() -> None:
        while True:
            time.sleep(_POLL_SECONDS)
            quit_if_superseded(run)

    threading.Thread(target=watch, daemon=True).start()


def quit_if_superseded(run: str) -> None:
    """Skips all clean-up, which would delete files that now belong to the newer run."""
    if not _CURRENT.exists() or _CURRENT.read_text() != run:
        print("A newer run has taken over this folder, so this job stops.", file=sys.stderr, flush=True)
        os._exit(1)


def _open(name: str) -> int:
    return os.open(STATE / name, os.O_RDWR | os.O_CREAT, 0o666)


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EAGAIN):
            raise InputError(f"cannot lock files here ({error.strerror}); use a file system with locks") from None
        return False
    return True
