"""Spreading work over processes or a cluster. Workers get data and return results; they never touch the store."""

import sqlite3
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, partial
from importlib import metadata
from itertools import chain, islice
from multiprocessing import TimeoutError as JobTimeout
from typing import Any, TypeVar

from tempcast.core.errors import TempcastError, UsageError

Key = TypeVar("Key")
Result = TypeVar("Result")

PATIENCE = 20  # seconds for a cluster to show a worker

_JOBS_A_WORKER = 4  # loaded at a time, which keeps memory flat however many sites there are
_LONGEST_JOB = 2 * 3600  # seconds


@dataclass(frozen=True)
class Workers:
    jobs: int = 1
    scheduler: str | None = None

    def run(self, work: Iterable[tuple[Key, Callable[[], Result]]]) -> Iterator[tuple[Key, Result | Exception]]:
        """Run each picklable job, and yield its key with its result or its failure, in order."""
        if self.jobs == 1 and not self.scheduler:
            yield from ((key, attempt(job)) for key, job in work)
            return
        pending = iter(work)
        if (first := next(pending, None)) is None:
            return
        pending = chain([first], pending)
        with ExitStack() as stack:
            parallel = self._on_cluster(stack) if self.scheduler else _parallel(self.jobs)
            while batch := list(islice(pending, _JOBS_A_WORKER * parallel.n_jobs)):
                keys, jobs = zip(*batch, strict=True)
                yield from zip(keys, _run_batch(parallel, jobs), strict=True)

    def _on_cluster(self, stack: ExitStack) -> Any:
        import joblib

        try:
            from distributed import Client
        except ImportError:
            raise UsageError("--scheduler needs Dask. Install tempcast with its `cluster` extra.") from None
        try:
            client = stack.enter_context(Client(self.scheduler, timeout=PATIENCE))  # type: ignore[no-untyped-call]
            client.wait_for_workers(1, timeout=PATIENCE)
        except (OSError, ValueError) as error:
            raise TempcastError(f"No Dask scheduler with workers answers at {self.scheduler}: {error}") from error
        _check_versions(client)
        stack.enter_context(joblib.parallel_config("dask"))
        parallel = _parallel(max(2, sum(client.nthreads().values())))  # with 1, joblib would run the jobs here
        finished = threading.Event()
        threading.Thread(target=_watch, args=(client, parallel, finished), daemon=True).start()
        stack.callback(finished.set)
        return parallel


def attempt(job: Callable[[], Result]) -> Result | Exception:
    """One site's failure must not stop the others."""
    try:
        return job()
    except sqlite3.Error:  # a full, locked or corrupt store is every site's failure
        raise
    except Exception as error:
        traceback.clear_frames(error.__traceback__)  # or each failure would keep its site's data in memory
        return error


def on_one_thread(job: Callable[[], Result]) -> Result:
    """The last digit of a matrix product depends on its threads. With one, a job gives the same result anywhere."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        return job()


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _parallel(count: int) -> Any:
    import joblib

    return joblib.Parallel(count, batch_size=1, timeout=_LONGEST_JOB)


def _run_batch(parallel: Any, jobs: Sequence[Callable[[], Result]]) -> list[Result | Exception]:
    import joblib

    try:
        return list(parallel(joblib.delayed(attempt)(job) for job in jobs))
    except (TimeoutError, JobTimeout):
        raise TempcastError(
            "The workers stopped answering. What they finished is stored. Check them, and run the command again."
        ) from None
    except BrokenExecutor:  # a local worker died and took the batch with it; alone, only the culprit fails again
        if len(jobs) == 1:
            return [TempcastError("Its worker process died, perhaps for want of memory. Try fewer --jobs.")]
        return [result for job in jobs for result in _run_batch(parallel, [job])]


def _check_versions(client: Any) -> None:
    """A job that cannot be unpacked is never reported back to joblib, which would wait for it."""
    ask, own = partial(metadata.version, "tempcast"), _own_version()
    found = attempt(lambda: {client.run_on_scheduler(ask), *client.run(ask).values()})
    if found != {own}:
        raise TempcastError(f"Every machine of the cluster needs tempcast {own}. They answered: {found}.")


def _own_version() -> str:
    return metadata.version("tempcast")


def _watch(client: Any, parallel: Any, finished: threading.Event) -> None:
    """Dask waits for ever for workers to come back, so end the wait when the cluster has had none for a while."""
    while not finished.wait(1):
        if isinstance(attempt(lambda: client.wait_for_workers(1, timeout=PATIENCE)), Exception):
            parallel.timeout = 0
            return
