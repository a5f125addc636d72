"""Weather models' forecasts: today's, known when downloaded, and past ones from Previous Runs."""

import hashlib
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC

import numpy as np

from tempcast.core import clock
from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import DAY, HOUR
from tempcast.core.guidance import Guidance
from tempcast.plugin.source import Chunk, Request, ServiceError, Unavailable
from tempcast.sources import spans
from tempcast.sources.open_meteo import CREDIT, TERMS
from tempcast.sources.open_meteo.client import FREE_TIER, download, weight
from tempcast.sources.open_meteo.reply import Reply
from tempcast.sources.spans import Span

_VARIABLES = ("temperature_2m", "dew_point_2m", "wind_speed_10m", "cloud_cover", "wind_direction_10m")  # as FIELDS
_LIVE_DAYS = 8  # the rest of today and the longest horizon

DAYS_BEFORE = (1, 2, 3)  # the third is what leads up to 48 hours need to be free of leaks
_PAST_VARIABLES = [f"{name}_previous_day{days}" for days in DAYS_BEFORE for name in _VARIABLES]
_ARCHIVED_FROM = clock.parse_hour("2024-01-01", UTC)
_TRAINING_DAYS = 730  # each season twice
_DAYS_AT_ONCE = 370
_TOP_UP_EVERY = 7 * DAY

_PUBLISHED_AFTER = 8  # hours from a run's start until it can be downloaded
# Coarse output is interpolated to hours by a cubic, which reads up to this many hours into a later run.
_LOOK_AHEAD = {
    **dict.fromkeys(("ecmwf_ifs", "dwd_icon_global", "icon_global", "ncep_gfs_global", "gfs_global"), 0),
    "ukmo_global_deterministic_10km": 0,
    **dict.fromkeys(("ecmwf_ifs025", "cmc_gem_gdps", "gem_global"), 5),
}
_LONGEST_LOOK_AHEAD = 11  # six-hourly output, assumed of any other model

log = logging.getLogger(__name__)


class Forecasts:
    terms = TERMS
    delayed = False
    quota = FREE_TIER

    def fetch(self, request: Request) -> Iterator[Chunk]:
        """The current forecasts. One that has not changed since the last download is not archived again."""
        models, now = request.settings.guidance_models, clock.current_hour()
        today = now - now % DAY
        span = today, today + _LIVE_DAYS * DAY - 1

        def ask(models: Sequence[str]) -> Reply:
            return download(request, request.settings.forecast_url, models, _VARIABLES, span)

        # One call for all costs least. But one bad name spoils it, and a lone model's columns are not named.
        try:
            together = ask(models) if models[1:] else None
        except Unavailable:
            raise
        except ServiceError:
            together = None

        def fetch(model: str) -> Iterator[Chunk]:
            named = together is not None and _VARIABLES[0] not in together.columns
            reply = together if together and named else ask([model])
            values = _fields(reply, f"_{model}" if named else "")
            if np.isnan(values[:, 0]).all():
                raise ServiceError("Open-Meteo has no forecast from it for this place.")
            digest = hashlib.sha256(reply.seconds.tobytes() + values.tobytes()).hexdigest()[:16]
            if digest != request.memo.get(model):
                guidance = _guidance(model, np.full(len(values), clock.now()), reply.hours, values)
                yield Chunk(
                    guidance=guidance.where(guidance.valid >= now),
                    elevation=reply.elevation,
                    memo={model: digest},
                    credit=CREDIT,
                )

        yield from _each_model(models, fetch, set())

    def cost(self, request: Request) -> float:
        models = request.settings.guidance_models
        return weight(len(models) * len(_VARIABLES), (0, _LIVE_DAYS * DAY - 1)) if models else 0


def ground_height(request: Request) -> float | None:
    """The site's elevation, which every forecast names. None if the service cannot say."""
    now, hurried = clock.current_hour(), replace(request, patience=0)
    try:
        return download(hurried, request.settings.forecast_url, ["best_match"], _VARIABLES[:1], (now, now)).elevation
    except ServiceError:
        return None


class PreviousRuns:
    terms = TERMS
    delayed = True
    quota = FREE_TIER

    def __init__(self) -> None:
        self._failed: set[str] = set()  # models that are not asked for again in this download

    def fetch(self, request: Request) -> Iterator[Chunk]:
        def fetch(model: str) -> Iterator[Chunk]:
            held = request.memo.get(model, [])
            for start, end in spans.announced(_plan(request, model), f"past forecasts of {model}"):
                guidance = previous_runs(request, model, (start, end))
                held = spans.merged([*held, (start, min(end, clock.current_hour() - spans.UNSETTLED))])
                yield Chunk(guidance=guidance, memo={model: held}, credit=CREDIT)

        known = set(self._failed)
        yield from _each_model(request.settings.guidance_models, fetch, self._failed)
        yield Chunk(memo={f"{model} failed": clock.current_hour() for model in self._failed - known})

    def cost(self, request: Request) -> float:
        plans = (_plan(request, model) for model in request.settings.guidance_models)
        return sum(weight(len(_PAST_VARIABLES), span) for plan in plans for span in plan)


def _plan(request: Request, model: str) -> list[Span]:
    now, held = clock.current_hour(), request.memo.get(model, [])
    if not request.periods or (not request.patience and now - request.memo.get(f"{model} failed", 0) < _TOP_UP_EVERY):
        return []
    history = request.periods[0]
    last = history[1] if request.end is None else min(history[1], request.end)
    first = (last // DAY + 1 - _TRAINING_DAYS) * DAY if request.start is None else request.start
    missing = spans.without([(max(first, history[0], _ARCHIVED_FROM), last + max(DAYS_BEFORE) * DAY)], held)
    # The archived live forecasts cover the newest days until the next top-up.
    due = [span for span in missing if not held or span[0] <= now - spans.UNSETTLED - _TOP_UP_EVERY + 1]
    return spans.pieces(due, _DAYS_AT_ONCE)


def previous_runs(request: Request, model: str, span: Span) -> Guidance:
    """Series N holds the newest run started 24·N hours or more before each hour, which was published only later."""
    reply = download(request, request.settings.previous_runs_url, [model], _PAST_VARIABLES, span)
    delay = _PUBLISHED_AFTER + _LOOK_AHEAD.get(model, _LONGEST_LOOK_AHEAD)
    known_at = np.concatenate([(reply.hours - days * DAY + delay) * HOUR for days in DAYS_BEFORE])
    values = np.concatenate([_fields(reply, f"_previous_day{days}") for days in DAYS_BEFORE])
    return _guidance(model, known_at, np.tile(reply.hours, len(DAYS_BEFORE)), values).known_by(clock.now())


def _each_model(models: Sequence[str], fetch: Callable[[str], Iterator[Chunk]], failed: set[str]) -> Iterator[Chunk]:
    """One model's failure is a warning. That of all is an error."""
    errors = {}
    for model in models:
        try:
            yield from () if model in failed else fetch(model)
        except Unavailable:
            raise
        except ServiceError as error:
            errors[model] = error
    failed.update(errors)
    if errors and failed.issuperset(models):
        raise next(iter(errors.values()))
    for model, cause in errors.items():
        log.warning("Going on without %s, one of the guidance_models. %s", model, cause)


def _fields(reply: Reply, suffix: str) -> Floats:
    return np.column_stack([reply[name + suffix] for name in _VARIABLES])


def _guidance(model: str, known_at: Ints, valid: Ints, values: Floats) -> Guidance:
    rows = Guidance((model,), np.zeros(len(valid), np.int64), known_at, valid, values)
    return rows.where(np.isfinite(values[:, 0]))
