"""Issuing one forecast: live, or as a hindcast at a past hour."""

import logging
from dataclasses import dataclass, replace

from tempcast.archive.inputs import live_moment, past_moment, read_inputs
from tempcast.archive.models import training_record, usable
from tempcast.archive.workspace import Workspace
from tempcast.core.clock import DAY, EARLIEST, Hour, When, iso
from tempcast.core.errors import TempcastError
from tempcast.core.forecast import DEFAULT_HOURS, DEFAULT_MODEL
from tempcast.core.site import Site
from tempcast.core.summary import Issued
from tempcast.engine.fitting import fit_version
from tempcast.engine.issuing import issue
from tempcast.engine.lineup import Lineup
from tempcast.engine.predicting import Forecaster
from tempcast.jobs.train import check_hours, replacement_job
from tempcast.plugin.registry import model_name
from tempcast.store import forecasts, versions
lazy from tempcast.ingest.fetch import refresh

_OLDEST_HINDCAST_VERSION = 30 * DAY

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Question:
    """What a forecast is asked for."""

    model: str = DEFAULT_MODEL
    hours: int = DEFAULT_HOURS
    at: When | None = None  # a past hour, or "last", for a hindcast
    below: float | None = None  # another frost threshold, for this answer only
    offline: bool = False


def forecast(workspace: Workspace, site: Site, question: Question) -> Issued:
    """Refresh the site's data, train the model if need be, forecast and store."""
    model, hours = model_name(question.model), check_hours(question.hours)
    if question.at is not None:
        moment = past_moment(workspace, site, question.at)
        forecaster = _for_hindcast(workspace, site, model, hours, moment.issued)
    else:
        site = site if question.offline else _refreshed(workspace, site)
        stored = usable(workspace, site, versions.newest(workspace.db, site, model), hours)
        # This can refuse, so it comes before any time is spent on training.
        moment = live_moment(workspace, site, stored.lineup if stored else Lineup.of(model), hours)
        forecaster = stored or _newly_trained(workspace, site, model, hours)
    record = read_inputs(workspace, site, [forecaster.lineup], [moment])
    issued = issue(forecaster, record, moment, hours, question.below)
    summary = issued.summary if question.below is None else issue(forecaster, record, moment, hours).summary
    return replace(issued, forecast=forecasts.save(workspace.db, site, issued.forecast, summary))


def _refreshed(workspace: Workspace, site: Site) -> Site:
    try:
        refresh(workspace, site)
    except TempcastError as error:
        log.warning("%s Going on with the stored data.", error)
    return workspace.site(site.name)


def _newly_trained(workspace: Workspace, site: Site, model: str, hours: int) -> Forecaster:
    return Forecaster.of(versions.save(workspace.db, site, replacement_job(workspace, site, model, hours)(), "live"))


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
    trained = fit_version(training_record(workspace, site, lineup, hour), model, options, max(hours, DEFAULT_HOURS))
    return Forecaster(versions.save(workspace.db, site, trained, "hindcast"), lineup)
