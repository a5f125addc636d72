"""Keeping runs apart. The system drops a lock with its process, so a killed run leaves nothing to clean up.

`daily` runs one at a time. Forecasting and alerting have a lock of their own, so that `hourly` need not wait while
`daily` verifies and updates.
"""

import logging
from contextlib import AbstractContextManager, suppress

import filelock

from tempcast.archive.workspace import Workspace
from tempcast.core.errors import TempcastError

LONGEST_WAIT = 300  # seconds

log = logging.getLogger(__name__)


def daily_lock(workspace: Workspace) -> AbstractContextManager[object]:
    return _acquire(workspace, "lock", "`tempcast daily`")


def round_lock(workspace: Workspace) -> AbstractContextManager[object]:
    """Take it after the daily lock, if you take both."""
    return _acquire(workspace, "round.lock", "run")


def pages_lock(workspace: Workspace) -> AbstractContextManager[object]:
    """For reading a page and writing it back. Take it last, and only for that long."""
    return _acquire(workspace, "pages.lock", "run", quiet_wait=10)


def _acquire(workspace: Workspace, suffix: str, holder: str, quiet_wait: int = 0) -> AbstractContextManager[object]:
    store = workspace.settings.db.resolve()
    lock = filelock.FileLock(store.with_name(f"{store.name}.{suffix}"))
    with suppress(filelock.Timeout):
        return lock.acquire(timeout=quiet_wait)
    log.info("Waiting for another run to finish.")
    try:
        return lock.acquire(timeout=LONGEST_WAIT)
    except filelock.Timeout:
        raise TempcastError(
            f"Another {holder} is still working on {store} after {LONGEST_WAIT} s. "
            "Let it finish, or stop it if it hangs."
        ) from None
