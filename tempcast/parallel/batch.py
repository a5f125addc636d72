"""One job for each site and model: read here, computed by the workers, stored here."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from tempcast.core.attempts import attempt
from tempcast.core.errors import TempcastError
from tempcast.core.progress import track
from tempcast.core.site import Site
from tempcast.parallel.workers import Workers, on_one_thread


@dataclass(frozen=True)
class Outcome[Result]:
    site: Site
    model: str
    result: Result | Exception


def each_pair[Computed, Result](
    pairs: Sequence[tuple[Site, str]],
    prepare: Callable[[Site, str], Callable[[], Computed]],
    finish: Callable[[Site, str, Computed], Result],
    workers: Workers | None = None,
) -> list[Outcome[Result]]:
    """A failure at any of the three steps becomes that pair's outcome and stops no other."""
    outcomes: dict[int, Result | Exception] = {}

    several_sites = len({site.id for site, _ in pairs}) > 1

    def work() -> Iterator[tuple[int, Callable[[], Computed]]]:
        for position in track(range(len(pairs)), "Sites and models") if len(pairs) > 1 else range(len(pairs)):
            job = attempt(partial(prepare, *pairs[position]))
            if isinstance(job, Exception):
                outcomes[position] = job
            else:
                yield position, partial(on_one_thread, job) if several_sites else job

    for position, computed in (workers or Workers()).run(work()):
        if isinstance(computed, Exception):
            outcomes[position] = computed
        else:
            outcomes[position] = attempt(partial(finish, *pairs[position], computed))
    return [Outcome(*pair, outcomes[position]) for position, pair in enumerate(pairs)]


def results[Result](outcomes: Sequence[Outcome[Result]]) -> list[tuple[Site, Result]]:
    return [(outcome.site, outcome.result) for outcome in outcomes if not isinstance(outcome.result, Exception)]


def raise_failures[Result](outcomes: Sequence[Outcome[Result]]) -> None:
    failures = [(outcome, outcome.result) for outcome in outcomes if isinstance(outcome.result, Exception)]
    if len(failures) == 1:
        raise failures[0][1]
    if failures:
        lines = (f"{outcome.site.name}, {outcome.model}: {error}" for outcome, error in failures)
        raise TempcastError("\n".join([f"{len(failures)} of {len(outcomes)} jobs failed.", *lines]))
