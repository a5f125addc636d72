"""Open-Meteo's current forecasts, which count as known when they are downloaded.

For each weather model the memo holds:

run      the newest run that should have been out when it was last asked for
days     a hash of each day in that reply
changed  the hour at which a reply last differed from the one before
rest     the hour from which that run has not been stored
outside  the hour at which the service said that the model does not reach the site
"""

import hashlib
import logging
from collections.abc import Iterator, Sequence

import numpy as np

from tempcast.core import clock
from tempcast.core.clock import DAY, EARLIEST, LATEST
from tempcast.plugin.source import Chunk, Request, ServiceError, Unavailable
from tempcast.sources.guidance.by_model import VARIABLES, Failures, as_guidance, fields
from tempcast.sources.open_meteo import TERMS, weather_models
from tempcast.sources.open_meteo.client import FREE_TIER, download, weight
from tempcast.sources.open_meteo.reply import NotCovered, Reply
from tempcast.sources.open_meteo.weather_models import WeatherModel
from tempcast.sources.spans import Span

_DAYS = 8  # the rest of today and the longest horizon
_STOPPED_AFTER = 20  # hours without a new run; every model has two a day
_BEYOND_HORIZON = 18  # hours: until the next run, and then the few that a forecast reads past its end
_OUTSIDE_FOR = 30 * DAY

log = logging.getLogger(__name__)


class CurrentRuns:
    terms = TERMS
    delayed = False
    quota = FREE_TIER

    def fetch(self, request: Request) -> Iterator[Chunk]:
        models, failures = _due(request), Failures()
        together = _ask_together(request, models)
        for model in models:
            with failures.noting(model):
                yield _chunk(request, model, together or _ask(request, [model]), f"_{model.name}" if together else "")
            if model in failures and not failures[model].passing:  # asking again before the next run would not help
                outside = {"outside": clock.current_hour()} if failures.is_outside(request, model) else {}
                memo = {**request.memo.get(model.name, {}), "run": model.newest_run(), **outside}
                yield Chunk(memo={model.name: memo})
        failures.report(request)

    def cost(self, request: Request) -> float:
        models = _due(request)
        return weight(len(models) * len(VARIABLES), _days_ahead()) if models else 0


def _due(request: Request) -> list[WeatherModel]:
    def is_due(model: WeatherModel) -> bool:
        memo = request.memo.get(model.name, {})
        is_outside = clock.current_hour() - memo.get("outside", EARLIEST) < _OUTSIDE_FOR
        if is_outside and request.settings.guidance_models is None:
            return False
        return not request.only_new or memo.get("run") != model.newest_run()

    return list(filter(is_due, weather_models.chosen(request.site, request.settings)))


def _days_ahead() -> Span:
    today = clock.current_hour() // DAY * DAY
    return today, today + _DAYS * DAY - 1


def _ask(request: Request, models: Sequence[WeatherModel]) -> Reply:
    return download(request, request.settings.forecast_url, [model.name for model in models], VARIABLES, _days_ahead())


def _ask_together(request: Request, models: Sequence[WeatherModel]) -> Reply | None:
    """One call for all costs least. But one bad model spoils it, and if only one is left its columns are not named."""
    try:
        reply = _ask(request, models) if models[1:] else None
    except Unavailable:
        raise
    except ServiceError:
        return None
    return None if reply and VARIABLES[0] in reply.columns else reply


def _chunk(request: Request, model: WeatherModel, reply: Reply, suffix: str) -> Chunk:
    """The model's run, unless it is the one that is stored already.

    When a feed stops, the service goes on sending its last run. Stored again, that would pass for a new one. A reply
    does not name its run, so it is told by the days that it shares with the reply before.
    """
    now, before, values = clock.current_hour(), request.memo.get(model.name, {}), fields(reply, suffix)
    if np.isnan(values[reply.hours >= now, 0]).all():
        kind = ServiceError if "changed" in before else NotCovered
        raise kind("Open-Meteo has no forecast from it for this place.")
    day = reply.hours // DAY
    days = {str(each): hashlib.sha256(values[day == each].tobytes()).hexdigest()[:8] for each in np.unique(day)}
    same = [days[each] == digest for each, digest in before.get("days", {}).items() if each in days]
    is_new = not (same and all(same))
    changed, first = (now, now) if is_new else (before["changed"], max(now, before.get("rest", LATEST)))
    if now - changed >= _STOPPED_AFTER:
        log.warning(
            "The weather model %s has had no new run since %s. Forecasts for %s leave it out once it is too old.",
            *(model.name, clock.iso(changed), request.site.name),
        )
    rest = LATEST
    if request.only_new:  # four whole runs a day would fill the store, so the later days wait for a full fetch
        rest = now + request.site.horizon + _BEYOND_HORIZON if is_new else first
    guidance = as_guidance(model, np.full(len(values), clock.now()), reply.hours, values)
    kept = guidance.where((guidance.valid >= first) & (guidance.valid < rest))
    memo = {"run": model.newest_run(), "days": days, "changed": changed, "rest": rest}
    return Chunk(guidance=kept, elevation=reply.elevation, memo={model.name: memo}, credit=model.credit)
