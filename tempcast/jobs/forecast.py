"""Issuing one forecast: live, or as a hindcast at a past hour."""

import logging
from contextlib import suppress
from dataclasses import dataclass, replace

from tempcast.archive.inputs import check_clock, live_moment, past_moment, read_inputs
from tempcast.archive.models import live_forecaster, main_models, training_record, usable
from tempcast.archive.served import serve, served
from tempcast.archive.situation import situation
from tempcast.archive.workspace import Workspace
from tempcast.core.clock import DAY, EARLIEST, Hour, When, iso
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.forecast import DEFAULT_MODEL
from tempcast.core.site import Site
from tempcast.core.situation import Situation
from tempcast.core.summary import Issued
from tempcast.engine.issuing import issue
from tempcast.engine.lineup import Lineup
from tempcast.engine.predicting import Forecaster
from tempcast.engine.training import train_model
from tempcast.jobs.train import check_hours, completing_job, keep
from tempcast.plugin.registry import model_name
from tempcast.reports.files import json_name
from tempcast.store import forecasts, versions
lazy from tempcast.ingest.fetch import refresh
lazy from tempcast.jobs.scheduled.publishing import write_json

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
        stored: Forecaster | None = _for_hindcast(workspace, site, model, hours, moment.issued)
    else:
        site = site if question.offline else _refreshed(workspace, site)
        check_clock(workspace, site)
        stored = live_forecaster(workspace, site, model, hours)
        # This can refuse, so it comes before any time is spent on training.
        moment = live_moment(workspace, site, stored.lineup if stored else Lineup.of(model))
    if not (stored and stored.trained.horizon >= hours):
        stored = Forecaster.of(keep(workspace, site, completing_job(workspace, site, model, hours, stored)()))

    record = read_inputs(workspace, site, [stored.lineup], [moment])
    issued = issue(stored, record, moment, hours)
    answer = issue(stored, record, moment, hours, question.below) if question.below else issued
    is_look = hours != site.horizon or question.below not in ((), (site.thresholds.frost,))
    kept = _store(workspace, issued, hours if is_look else None)
    extras = {**kept.forecast.extras, "chance_below": answer.forecast.extras["chance_below"]}
    return situation(workspace, site, Issued(site, replace(kept.forecast, extras=extras), answer.summary))


def follow_settings(workspace: Workspace, site: Site) -> None:
    """Forecast again with a site's new thresholds, if that takes no training. Otherwise the next run does."""
    if latest := served(workspace, site):
        model = latest.forecast.run.model
        with suppress(TempcastError):
            stored = live_forecaster(workspace, site, model, site.horizon)
            if stored and stored.trained.horizon >= site.horizon:
                forecast(workspace, site, Question(model, offline=True))


def _store(workspace: Workspace, issued: Issued, look_hours: int | None) -> Issued:
    """Serve the forecast too, if it is the main model's at the site's own horizon and threshold."""
    site, made = issued.site, issued.forecast
    is_live, model = made.run.kind == "live", made.run.model
    if is_live and look_hours:
        made = replace(made, run=replace(made.run, options=f"hours={look_hours}"))
    forecast_id = forecasts.save(workspace.db, site, made, issued.summary, issued.members)
    if is_live and not look_hours and _is_main(workspace, site, model):
        serve(workspace, site, model, "forecast")
        if (workspace.settings.reports_folder / json_name(site)).exists():
            write_json(workspace, situation(workspace, site))
    return forecasts.load_one(workspace.db, site, forecast_id)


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
