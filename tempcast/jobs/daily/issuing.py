"""Issuing every site's forecasts, but not again when nothing that they are made from has changed."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache

from tempcast.archive.workspace import Workspace
from tempcast.core import clock
from tempcast.core.clock import EARLIEST, HOUR, LATEST, Hour
from tempcast.core.errors import NoRecentReading
from tempcast.core.record import LEAD_IN, Record
from tempcast.core.site import Site
from tempcast.core.version import Version
from tempcast.jobs.daily.day import Day
from tempcast.jobs.daily.models import Pair
from tempcast.jobs.forecast import Issued, issuing_job, live_version
from tempcast.parallel.batch import Outcome, each_pair
from tempcast.parallel.workers import Workers
from tempcast.store import digests, forecasts, memos, versions
from tempcast.store.database import transaction

_BASIS = "daily basis"  # for each model: what its last forecast was made from, and when
_REISSUE_AFTER = 12 * HOUR  # even with nothing new, since stored guidance reaches further than the last forecast


@dataclass(frozen=True)
class _ReadOnce(Workspace):
    """A site's models start from the same readings, so they share one look at them."""

    _records: dict[tuple[Site, Hour, Hour, bool], Record] = field(default_factory=dict)

    def record(self, site: Site, start: Hour = EARLIEST, end: Hour = LATEST, *, guided: bool = False) -> Record:
        key = site, start, end, guided
        if key not in self._records:
            self._records[key] = super().record(site, start, end, guided=guided)
        return self._records[key]


def issue_all(workspace: Workspace, pairs: Sequence[Pair], hours: int, workers: Workers, day: Day) -> None:
    db = workspace.db

    @cache
    def inputs(site: Site) -> str:
        last = workspace.span(site)[1]
        made_from = hours, site.zone, site.thresholds, site.excluded, digests.checksums(db, site, last - LEAD_IN, last)
        return hashlib.sha256(repr(made_from).encode()).hexdigest()[:16]

    def is_current(site: Site, model: str) -> bool:
        digest, version_id, at = memos.load(db, site, _BASIS).get(model, (None, None, 0))
        version = versions.newest(db, site, model)
        same = (digest, version_id) == (inputs(site), version and version.id)
        return same and 0 <= clock.now() - at < _REISSUE_AFTER

    @lru_cache(maxsize=1)
    def reader(site: Site) -> Workspace:
        return _ReadOnce(db, workspace.settings)

    def prepare(site: Site, model: str) -> Callable[[], Issued]:
        return issuing_job(reader(site), site, live_version(workspace, site, model, hours), hours)

    def finish(site: Site, model: str, issued: Issued) -> bool:
        with transaction(db):
            memos.update(db, site, _BASIS, {model: [inputs(site), int(issued.forecast.version[0]), clock.now()]})
            return forecasts.save(db, site, issued.forecast, issued.summary)

    outcomes = each_pair([pair for pair in pairs if not is_current(*pair)], prepare, finish, workers)
    _enter(pairs, outcomes, day)


def excuse_update(workspace: Workspace, site: Site, version: Version) -> None:
    """The update that ends a run is no reason for a rerun to issue again. It serves from the next new data on."""
    if basis := memos.load(workspace.db, site, _BASIS).get(version.model):
        memos.update(workspace.db, site, _BASIS, {version.model: [basis[0], version.id, basis[2]]})


def _enter(pairs: Sequence[Pair], outcomes: Sequence[Outcome[bool]], day: Day) -> None:
    results = {(outcome.site.id, outcome.model): outcome.result for outcome in outcomes}
    refusals: dict[Site, Exception] = {}
    for site, model in pairs:
        result = results.get((site.id, model), False)
        if isinstance(result, NoRecentReading):
            day[site].skipped.append(model)
            refusals.setdefault(site, result)
        elif isinstance(result, Exception):
            day.fail(site, model, result)
        else:
            day[site].served.append(model)
            day[site].new += result
    for site, refusal in refusals.items():
        if not day[site].served:
            day.fail(site, "forecast", refusal)
