"""Running jobs on local processes or a cluster. Workers get data and return results; they never touch the store."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, islice
from typing import Any
lazy from concurrent.futures import BrokenExecutor
lazy from multiprocessing import TimeoutError as JobTimeout

lazy import joblib
lazy from threadpoolctl import ThreadpoolController

from tempcast.core.attempts import attempt
from tempcast.core.errors import TempcastError
lazy from tempcast.parallel.cluster import Cluster, cluster_at

_JOBS_A_WORKER = 4  # loaded at a time, which keeps memory flat however many sites there are
_LONGEST_JOB = 2 * 3600  # seconds


@dataclass(frozen=True)
class Workers:
    jobs: int = 1
    scheduler: str | None = None

    def run[Key, Result](
        self, work: Iterable[tuple[Key, Callable[[], Result]]]
    ) -> Iterator[tuple[Key, Result | Exception]]:
        """Run each picklable job, and yield its key with its result or its failure, in order."""
        if self.jobs == 1 and not self.scheduler:
            yield from ((key, attempt(job)) for key, job in work)
            return
        pending = iter(work)
        if (first := next(pending, None)) is None:
            return
        pending = chain([first], pending)
        with cluster_at(self.scheduler, _LONGEST_JOB) if self.scheduler else nullcontext(_Processes(self.jobs)) as pool:
            at_once = _JOBS_A_WORKER * pool.size
            while batch := list(islice(pending, at_once)):
                keys, jobs = zip(*batch, strict=True)
                yield from zip(keys, _run_batch(pool, jobs), strict=True)


@dataclass(frozen=True)
class _Processes:
    size: int

    def run(self, jobs: Sequence[Callable[[], Any]]) -> list[Any]:
        """As `Cluster.run`. A process that dies takes the whole batch with it."""
        parallel = joblib.Parallel(self.size, batch_size=1, timeout=_LONGEST_JOB)
        try:
            return list(parallel(joblib.delayed(job)() for job in jobs))
        except BrokenExecutor as error:
            return [error] * len(jobs)


def on_one_thread[Result](job: Callable[[], Result]) -> Result:
    """The last digit of a matrix product depends on its threads. With one, a job gives the same result anywhere."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        return job()


@cache
def _thread_pools() -> Any:
    return ThreadpoolController()


def _run_batch[Result](pool: Cluster | _Processes, jobs: Sequence[Callable[[], Result]]) -> list[Result | Exception]:
    try:
        results = pool.run([partial(attempt, job) for job in jobs])
    except TimeoutError, JobTimeout:
        raise TempcastError(
            "The workers stopped answering. What they finished is stored. Check them, and run the command again."
        ) from None
    lost = [position for position, result in enumerate(results) if isinstance(result, BrokenExecutor)]
    if lost and len(jobs) == 1:
        return [TempcastError("Its worker process died, perhaps for want of memory. Try fewer jobs at once.")]
    for position in lost:  # alone, only the culprit fails again
        [results[position]] = _run_batch(pool, [jobs[position]])
    return results
