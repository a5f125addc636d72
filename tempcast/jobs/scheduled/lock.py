"""Keeping daily runs apart. The system drops the lock with its process, so a killed run leaves nothing to clean up."""

import logging
from contextlib import AbstractContextManager, suppress

import filelock

from tempcast.archive.workspace import Workspace
from tempcast.core.errors import TempcastError

LONGEST_WAIT = 300  # seconds

log = logging.getLogger(__name__)


def between_runs(workspace: Workspace) -> AbstractContextManager[object]:
    """Wait until no daily run is working on the store, and let none start."""
    store = workspace.settings.db.resolve()
    lock = filelock.FileLock(store.with_name(f"{store.name}.lock"))
    with suppress(filelock.Timeout):
        return lock.acquire(timeout=0)
    log.info("Waiting for a daily run to finish.")
    try:
        return lock.acquire(timeout=LONGEST_WAIT)
    except filelock.Timeout:
        raise TempcastError(
            f"Another `tempcast daily` is still working on {store} after {LONGEST_WAIT} s. "
            "Let it finish, or stop it if it hangs."
        ) from None
