"""Running jobs on a Dask cluster. joblib's backend for it never reports a job that killed its workers."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from typing import Any

lazy from distributed import Client, KilledWorker

from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.libraries import own_version

PATIENCE = 20  # seconds for a cluster to show a worker


@dataclass(frozen=True)
class Cluster:
    client: Any
    longest_job: float  # seconds

    @property
    def size(self) -> int:
        return max(1, sum(self.client.nthreads().values()))

    def run(self, jobs: Sequence[Callable[[], Any]]) -> list[Any]:
        """The result of each job, or a BrokenExecutor if its workers died. Raise TimeoutError if none answers."""
        try:
            return list(map(self._result, [self.client.submit(job, pure=False) for job in jobs]))
        except (OSError, CancelledError) as error:
            raise TimeoutError from error

    def _result(self, future: Any) -> Any:
        deadline = time.monotonic() + self.longest_job
        while time.monotonic() < deadline:
            with suppress(TimeoutError):
                error = future.exception(timeout=1)
                if isinstance(error, KilledWorker):
                    return BrokenExecutor()
                return error or future.result(PATIENCE)
            self.client.wait_for_workers(1, timeout=PATIENCE)  # Dask itself waits for ever for them to come back
        raise TimeoutError


@contextmanager
def cluster_at(address: str, longest_job: float) -> Iterator[Cluster]:
    try:
        connect = Client
    except ImportError:
        raise UsageError("--scheduler needs Dask. Install tempcast with its `cluster` extra.") from None
    with ExitStack() as stack:
        try:
            client = connect(address, timeout=PATIENCE, set_as_default=False)  # type: ignore[no-untyped-call]
            stack.callback(client.close)
            client.wait_for_workers(1, timeout=PATIENCE)
        except (OSError, ValueError) as error:
            raise TempcastError(f"No Dask scheduler with workers answers at {address}: {error}") from error
        _check_versions(client)
        yield Cluster(client, longest_job)


def _check_versions(client: Any) -> None:
    ask, own = partial(metadata.version, "tempcast"), own_version()
    try:
        found = {client.run_on_scheduler(ask), *client.run(ask).values()}
    except Exception as error:
        found = {str(error)}
    if found != {own}:
        raise TempcastError(f"Every machine of the cluster needs tempcast {own}. They answered: {found}.")
