"""Finding a forecast whose model can say what it weighed."""

import logging
from collections.abc import Iterator

from tempcast.archive.inputs import past_moment, read_inputs
from tempcast.archive.models import usable
from tempcast.archive.workspace import Workspace
from tempcast.core.clock import Hour, iso, parse_hour
from tempcast.core.errors import TempcastError
from tempcast.core.forecast import DEFAULT_HOURS
from tempcast.core.site import Site
from tempcast.core.summary import Issued
from tempcast.engine.issuing import issue
from tempcast.plugin.registry import model_name
from tempcast.results.explanation import Explanation
from tempcast.store import forecasts, versions

log = logging.getLogger(__name__)


def explain(
    workspace: Workspace, site: str | None = None, model: str | None = None, at: str | None = None
) -> Explanation:
    """Explain the stored forecast that was issued `at`, or the newest. Nothing is trained or stored."""
    place, name = workspace.site(site), model and model_name(model)
    hour = None
    if at is not None:
        hour = workspace.last_reading(place) if str(at).lower() == "last" else parse_hour(at, place.clock)
    silent = set()
    for issued in _candidates(workspace, place, name, hour):
        explanation = Explanation.of(issued)
        if explanation.has_weights:
            return explanation
        silent.add(explanation.model)
    when = "" if hour is None else f" --at {iso(hour)}"
    if silent:
        advice = (
            "Its network is trained once the site has readings, unless `--set network=false` was given."
            if "dual" in silent
            else f"Run `tempcast forecast --model dual{when}`, and explain that model."
        )
        raise TempcastError(
            f"There are no importances or attention weights in {' or '.join(sorted(silent))} as trained here. {advice}"
        )
    raise TempcastError(
        f"{place.name} has no such forecast to explain. Run `tempcast forecast --model {name or 'dual'}{when}`."
    )


def _candidates(workspace: Workspace, site: Site, model: str | None, hour: Hour | None) -> Iterator[Issued]:
    """Each model's stored forecast, the newest first; then what each trained model would say now."""
    stored = sorted(_stored(workspace, site, model, hour), key=lambda each: each.forecast.issued[0], reverse=True)
    yield from stored
    heard = {each.forecast.run.model for each in stored}
    for version in versions.current(workspace.db, site):
        wanted = version.model not in heard and model in (None, version.model)
        wanted = wanted and hour in (None, workspace.last_reading(site))
        if wanted and (forecaster := usable(workspace, site, version, DEFAULT_HOURS)):
            log.info("%s has no such forecast stored, so it is run on the last reading.", version.model)
            moment = past_moment(workspace, site, "last")
            yield issue(forecaster, read_inputs(workspace, site, [forecaster.lineup], [moment]), moment, DEFAULT_HOURS)


def _stored(workspace: Workspace, site: Site, model: str | None, hour: Hour | None) -> Iterator[Issued]:
    db = workspace.db
    for run in forecasts.runs(db, site, "live") + forecasts.runs(db, site, "hindcast"):
        if model in (None, run.model) and (found := forecasts.find(db, site, run, hour)):
            yield forecasts.load_one(db, site, found)
