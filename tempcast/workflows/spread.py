"""Spreading work over processes or a cluster. Workers get data and return results; they never touch the store."""

import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from tempcast.core.errors import TempcastError, UsageError

Key = TypeVar("Key")
Result = TypeVar("Result")

_JOBS_A_WORKER = 4  # loaded at a time, which keeps memory flat however many sites there are
_CONNECT_SECONDS = 20
_LONGEST_JOB_SECONDS = 2 * 3600


@dataclass(frozen=True)
class Workers:
    jobs: int = 1
    scheduler: str | None = None

    def run(self, work: Iterable[tuple[Key, Callable[[], Result]]]) -> Iterator[tuple[Key, Result | Exception]]:
        """Run each picklable job, and yield its key with its result or its failure, in order."""
        if self.jobs == 1 and not self.scheduler:
            yield from ((key, attempt(job)) for key, job in work)
            return
        import joblib

        pending = iter(work)
        with ExitStack() as stack:
            count = self._join_cluster(stack) if self.scheduler else self.jobs
            parallel = stack.enter_context(joblib.Parallel(count, batch_size=1, timeout=_LONGEST_JOB_SECONDS))
            while batch := list(islice(pending, _JOBS_A_WORKER * count)):
                results = parallel(joblib.delayed(attempt)(job) for _, job in batch)
                yield from zip((key for key, _ in batch), results, strict=True)

    def _join_cluster(self, stack: ExitStack) -> int:
        import joblib

        try:
            from distributed import Client
        except ImportError:
            raise UsageError("--scheduler needs Dask. Install tempcast with its `cluster` extra.") from None
        try:
            client = stack.enter_context(Client(self.scheduler, timeout=_CONNECT_SECONDS))
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise TempcastError(f"No Dask scheduler with workers answers at {self.scheduler}: {error}") from error
        stack.enter_context(joblib.parallel_config("dask"))
        return max(2, sum(client.nthreads().values()))  # with 1, joblib would run the jobs in this process


def attempt(job: Callable[[], Result]) -> Result | Exception:
    """One site's failure must not stop the others."""
    try:
        return job()
    except Exception as error:
        traceback.clear_frames(error.__traceback__)  # or each failure would keep its site's data in memory
        return error
