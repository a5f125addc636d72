"""Issuing every site's forecasts, unless nothing that they are made from has changed."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial

from tempcast.archive.basis import digest_of, is_current, keep_live
from tempcast.archive.inputs import Present
from tempcast.archive.models import main_models
from tempcast.archive.served import serve, shelf_life
from tempcast.archive.situation import sense
from tempcast.archive.workspace import Workspace
from tempcast.core.attempts import attempt
from tempcast.core.errors import NoRecentReading
from tempcast.core.site import Site
from tempcast.core.summary import Issued
from tempcast.engine.issuing import issue
from tempcast.engine.predicting import Forecaster
from tempcast.engine.training import extension_for
from tempcast.jobs.scheduled.training import Pair
from tempcast.parallel.batch import Outcome, each_pair
from tempcast.parallel.workers import Workers
from tempcast.results.run import RunLog, SiteLog
from tempcast.store import versions
from tempcast.store.database import transaction

_RENEWED_AFTER = 0.4  # of its shelf life, even with nothing new, so that it does not turn stale while runs go on

_Issuing = Callable[[], Issued]


def issue_all(workspace: Workspace, pairs: Sequence[Pair], workers: Workers, run: RunLog) -> None:
    """Each site then serves the forecast of the first of its main models that has one."""
    digest = cache(partial(digest_of, workspace))
    due: dict[Site, list[str]] = {}
    for site, model in pairs:
        if not is_current(workspace, site, model, digest(site), _RENEWED_AFTER * shelf_life(workspace, site)):
            due.setdefault(site, []).append(model)

    @lru_cache(maxsize=1)
    def jobs_of(site: Site) -> dict[str, _Issuing | Exception]:
        return _jobs(workspace, site, due[site], run[site])

    def prepare(site: Site, model: str) -> _Issuing:
        if isinstance(issuing := jobs_of(site)[model], Exception):
            raise issuing
        return issuing

    def finish(site: Site, model: str, issued: Issued) -> bool:
        return keep_live(workspace, issued, digest(site))

    outcomes = each_pair([(site, model) for site in due for model in due[site]], prepare, finish, workers)
    _enter(pairs, outcomes, run)
    for site in dict.fromkeys(site for site, _ in pairs):
        if main := [model for model in main_models(workspace, site) if model in run[site].models]:
            serve(workspace, site, main[0], run.job)


def _jobs(workspace: Workspace, site: Site, models: Sequence[str], log: SiteLog) -> dict[str, _Issuing | Exception]:
    """For each model, its forecast as a job that can run anywhere, or why it has none. The data is read once."""
    with transaction(workspace.db):  # or an update by another run could delete the weights in between
        newest = filter(None, (versions.newest(workspace.db, site, model) for model in models))
        trained = [versions.load(workspace.db, version, extension_for(site.horizon)) for version in newest]
    forecasters = list(map(Forecaster.of, trained))
    present = Present(workspace, site, [each.lineup for each in forecasters])
    moments, log.sensed = [attempt(partial(present.moment, each.lineup)) for each in forecasters], sense(present)
    return {
        each.lineup.name: moment
        if isinstance(moment, Exception)
        else partial(issue, each, present.record, moment, site.horizon)
        for each, moment in zip(forecasters, moments, strict=True)
    }


def _enter(pairs: Sequence[Pair], outcomes: Sequence[Outcome[bool]], run: RunLog) -> None:
    results = {(outcome.site.id, outcome.model): outcome.result for outcome in outcomes}
    refusals: dict[Site, Exception] = {}
    for site, model in pairs:
        result = results.get((site.id, model), False)
        if isinstance(result, NoRecentReading):
            run[site].skipped.append(model)
            refusals.setdefault(site, result)
        elif isinstance(result, Exception):
            run.fail(site, model, result)
        else:
            run[site].models.append(model)
            run[site].new += result
    for site, refusal in refusals.items():
        if not run[site].models:
            run.fail(site, "forecast", refusal)
