"""Issuing one forecast: live, or as a hindcast at a past hour."""

import logging
from contextlib import suppress
from dataclasses import dataclass, replace

from tempcast.archive.basis import digest_of, is_current, keep_live
from tempcast.archive.inputs import Present, check_clock, past_moment, read_inputs
from tempcast.archive.models import live_forecaster, main_models, training_record, usable
from tempcast.archive.served import newest, serve, served
from tempcast.archive.situation import sense, situation
from tempcast.archive.workspace import Workspace
from tempcast.core.clock import DAY, EARLIEST, HOUR, Hour, When, iso
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.forecast import DEFAULT_MODEL, Run
from tempcast.core.recent_score import RecentScore
from tempcast.core.record import Record
from tempcast.core.site import Site
from tempcast.core.situation import Situation
from tempcast.core.summary import Issued
from tempcast.engine.issuing import Moment, issue
from tempcast.engine.lineup import Lineup
from tempcast.engine.predicting import Forecaster
from tempcast.engine.training import train_model
from tempcast.jobs.train import check_hours, completing_job, keep
from tempcast.plugin.registry import model_name
from tempcast.store import forecasts, recent_scores, versions
lazy from tempcast.ingest.fetch import refresh
lazy from tempcast.jobs.scheduled.publishing import republish
lazy from tempcast.jobs.verify import recent_record

_OLDEST_HINDCAST_VERSION = 30 * DAY

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Question:
    """What a forecast is asked for."""

    model: str = DEFAULT_MODEL
    hours: int | None = None  # None: the site's horizon
    at: When | None = None  # a past hour, or "last", for a hindcast
    below: tuple[float, ...] = ()  # other frost thresholds, for this answer only
    offline: bool = False

    def for_table(self) -> Question:
        """Refuse what the hourly table cannot answer."""
        if len(set(self.below)) > 1:
            raise UsageError("The hourly table has one column chance_below, so it takes only one --below.")
        return self


def forecast(workspace: Workspace, site: Site, question: Question) -> Situation:
    """Refresh the site's data, train the model if need be, forecast and store."""
    model, hours = model_name(question.model), check_hours(site.horizon if question.hours is None else question.hours)
    if question.at is not None:
        moment = past_moment(workspace, site, question.at)
        stored = _for_hindcast(workspace, site, model, hours, moment.issued)
        stored = stored if stored.trained.horizon >= hours else _completed(workspace, site, model, hours, stored)
        record = read_inputs(workspace, site, [stored.lineup], [moment])
        return situation(workspace, site, _look(workspace, record, stored, moment, hours, question.below))

    site = site if question.offline else _refreshed(workspace, site)
    check_clock(workspace, site)
    stored = _for_now(workspace, site, model, hours)
    present = Present(workspace, site, [stored.lineup])
    moment = present.moment(stored.lineup)
    if hours == site.horizon and question.below in ((), (site.thresholds.frost,)):
        return _own_forecast(present, stored, moment)
    look = _look(workspace, present.record, stored, moment, hours, question.below)
    return situation(workspace, site, look, sense(present))


def track_record(workspace: Workspace, site: Site, model: str) -> RecentScore | None:
    """As `daily` last worked it out, or else afresh, if the model has a forecast that is old enough to score."""
    if kept := recent_scores.load(workspace.db, site, model):
        return kept
    issued = forecasts.span(workspace.db, site, Run(model))
    return recent_record(workspace, site, model) if issued and issued[0] < workspace.known_past(site)[1] else None


def follow_settings(workspace: Workspace, site: Site) -> None:
    """Forecast again with a site's new thresholds, if that takes no training. Otherwise the next run does."""
    if latest := served(workspace, site):
        model = latest.forecast.run.model
        with suppress(TempcastError):
            stored = live_forecaster(workspace, site, model, site.horizon)
            if stored and stored.trained.horizon >= site.horizon:
                forecast(workspace, site, Question(model, offline=True))


def _for_now(workspace: Workspace, site: Site, model: str, hours: int) -> Forecaster:
    stored = live_forecaster(workspace, site, model, hours)
    if stored and stored.trained.horizon >= hours:
        return stored
    # This can refuse, so it comes before any time is spent on training.
    Present(workspace, site).moment(stored.lineup if stored else Lineup.of(model))
    return _completed(workspace, site, model, hours, stored)


def _completed(workspace: Workspace, site: Site, model: str, hours: int, stored: Forecaster | None) -> Forecaster:
    return Forecaster.of(keep(workspace, site, completing_job(workspace, site, model, hours, stored)()))


def _own_forecast(present: Present, forecaster: Forecaster, moment: Moment) -> Situation:
    """At the site's own horizon and threshold. Within the hour, and with nothing new, that is the stored one."""
    workspace, site = present.workspace, present.site
    model, digest = forecaster.lineup.name, digest_of(workspace, site)
    if not is_current(workspace, site, model, digest, within=moment.made_at % HOUR + 1):
        keep_live(workspace, issue(forecaster, present.record, moment, site.horizon), digest)
    if not _is_main(workspace, site, model):
        return situation(workspace, site, newest(workspace, site, Run(model)), sense(present))
    has_changed = serve(workspace, site, model, "forecast")
    now = situation(workspace, site, sensed=sense(present))
    if has_changed:
        republish(workspace, now)
    return now


def _look(
    workspace: Workspace, record: Record, forecaster: Forecaster, moment: Moment, hours: int, below: tuple[float, ...]
) -> Issued:
    """A hindcast, or a live forecast at another horizon or threshold. It is stored apart, with the site's threshold."""
    site, issued = record.site, issue(forecaster, record, moment, hours)
    answer = issue(forecaster, record, moment, hours, below) if below else issued
    run = replace(issued.forecast.run, options=f"hours={hours}" if moment.kind == "live" else "")
    forecast_id = forecasts.save(workspace.db, site, replace(issued.forecast, run=run), issued.summary)
    kept = forecasts.load_one(workspace.db, site, forecast_id).forecast
    extras = {**kept.extras, "chance_below": answer.forecast.extras["chance_below"]}
    return Issued(site, replace(kept, extras=extras), answer.summary)


def _is_main(workspace: Workspace, site: Site, model: str) -> bool:
    """The site's preferred model; or another of its own, while the preferred one has not been served."""
    models, latest = main_models(workspace, site), served(workspace, site)
    return model == models[0] or (model in models and (not latest or latest.forecast.run.model == model))


def _refreshed(workspace: Workspace, site: Site) -> Site:
    try:
        refresh(workspace, site)
    except TempcastError as error:
        log.warning("%s Going on with the stored data.", error)
    return workspace.site(site.name)


def _for_hindcast(workspace: Workspace, site: Site, model: str, hours: int, hour: Hour) -> Forecaster:
    """A version that has seen nothing after the hour: the live one if it qualifies, else one kept for hindcasts."""
    live, earlier = (versions.newest(workspace.db, site, model, role) for role in ("live", "hindcast"))
    options = live.options if live else {}
    for version, oldest in ((live, EARLIEST), (earlier, hour - _OLDEST_HINDCAST_VERSION)):
        suits = version and oldest <= version.last <= hour and version.options == options
        if suits and (forecaster := usable(workspace, site, version, hours)):
            return forecaster
    log.info("Training %s for %s on the data up to %s.", model, site.name, iso(hour))
    lineup = Lineup.of(model, options)
    trained = train_model(training_record(workspace, site, hour), model, options, hours)
    return Forecaster(keep(workspace, site, trained, "hindcast"), lineup)
