"""Open-Meteo's past forecasts for the period of a site's history, which is what a model learns their errors from.

For each weather model the memo holds its coverage, and `refused`: the hour at which the service last refused it.
"""

import logging
from collections.abc import Iterator
from typing import Any

import numpy as np

from tempcast.core import clock
from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import DAY, EARLIEST, HOUR, LATEST
from tempcast.core.guidance import Guidance
from tempcast.core.progress import track
from tempcast.plugin.source import Chunk, Request
from tempcast.sources import spans
from tempcast.sources.coverage import UNSETTLED, Coverage
from tempcast.sources.guidance.by_model import VARIABLES, Failures, as_guidance, fields
from tempcast.sources.open_meteo import TERMS, weather_models
from tempcast.sources.open_meteo.client import FREE_TIER, at_site_height, download, weight
from tempcast.sources.open_meteo.weather_models import WeatherModel
from tempcast.sources.spans import Span

_TRAINING_DAYS = 730  # each season twice
_DAYS_AT_ONCE = 150  # small enough pieces to fill each minute's quota
_TOP_UP_EVERY = 11 * DAY  # with the unsettled days that makes 14, which cost the same as one
_REFUSED_FOR = 7 * DAY

log = logging.getLogger(__name__)


class PreviousRuns:
    terms = TERMS
    delayed = True
    quota = FREE_TIER

    def __init__(self) -> None:
        self._failed: set[WeatherModel] = set()  # and so not asked for again in this download

    def fetch(self, request: Request) -> Iterator[Chunk]:
        coverages, failures = self._coverages(request), Failures()
        plan = _plan(coverages)
        if plan:  # so that a later run finishes what this one leaves
            yield Chunk(memo={model.name: _memo(coverage) for model, coverage in coverages.items()})
            _announce(plan)
        for model, span in track(plan, "Fetching past forecasts") if plan[len(coverages) :] else plan:
            if model not in failures:
                with failures.noting(model):
                    guidance, filled = previous_runs(request, model, span)
                    coverages[model] = coverages[model].receiving(span, filled, clock.current_hour() - UNSETTLED)
                    yield Chunk(guidance=guidance, memo={model.name: _memo(coverages[model])}, credit=model.credit)
        self._failed.update(failures)
        for model in (model for model, error in failures.items() if not error.passing):
            yield Chunk(memo={model.name: {**_memo(coverages[model]), "refused": clock.current_hour()}})
        failures.report(request)

    def cost(self, request: Request) -> float:
        return sum(weight(model.days * len(VARIABLES), span) for model, span in _plan(self._coverages(request)))

    def _coverages(self, request: Request) -> dict[WeatherModel, Coverage]:
        def is_worth_asking(model: WeatherModel) -> bool:
            refused = clock.current_hour() - request.memo.get(model.name, {}).get("refused", EARLIEST) < _REFUSED_FOR
            return model.days > 0 and model not in self._failed and bool(request.patience or not refused)

        models = weather_models.chosen(request.site, request.settings) if request.periods else []
        return {model: _coverage(request, model) for model in filter(is_worth_asking, models)}


def previous_runs(request: Request, model: WeatherModel, span: Span) -> tuple[Guidance, Ints]:
    """The forecasts for a span, and the hours for which none is missing.

    Series N holds the newest run started 24·N hours or more before each hour, which was published only later.
    """
    suffixes = [f"_previous_day{days}" for days in range(1, model.days + 1)]
    variables = [name + suffix for suffix in suffixes for name in VARIABLES]
    reply = download(request, request.settings.previous_runs_url, [model.name], variables, span)
    values = np.stack([fields(reply, suffix) for suffix in suffixes])  # (days, hours, fields)
    present = ~np.isnan(values[:, :, 0])
    filled = reply.hours[present[present.any(axis=1)].all(axis=0) & present.any()]
    _drop_repeated_runs(values, reply.hours)
    known_at = (reply.hours - DAY * np.arange(1, model.days + 1)[:, None] + model.delay) * HOUR
    guidance = as_guidance(model, known_at.ravel(), np.tile(reply.hours, model.days), np.concatenate(values))
    return guidance.known_by(clock.now()), filled


def _drop_repeated_runs(values: Floats, hours: Ints) -> None:
    """While a feed is stopped its last run fills every series. A day of it is kept only where it is truly that old."""
    day = hours // DAY - hours[0] // DAY
    differs = ~np.isclose(values[:-1], values[1:], equal_nan=True).all(axis=2)
    for series, changed in zip(values, differs, strict=False):
        series[np.bincount(day, changed)[day] == 0] = np.nan


def _coverage(request: Request, model: WeatherModel) -> Coverage:
    now, (first, last) = clock.current_hour(), request.periods[0]
    last = min(last, LATEST if request.end is None else request.end)
    earliest = (last // DAY + 1 - _TRAINING_DAYS) * DAY if request.start is None else request.start
    # The newest days do not count as held, so a record of a day or two is given a little more.
    first = max(min(first, now - UNSETTLED - DAY), earliest, model.archived_from)
    memo = at_site_height(request.site, request.memo.get(model.name, {}))
    # After the first download, the coming hours are left to the current runs.
    last = min(last + model.days * DAY, now if memo.get("held") else LATEST)
    return Coverage.accompanying(request, memo, [(first, last)], (model.archived_from, last))


def _memo(coverage: Coverage) -> dict[str, Any]:
    return {**coverage.memo, "elevation": coverage.request.site.elevation}


def _plan(coverages: dict[WeatherModel, Coverage]) -> list[tuple[WeatherModel, Span]]:
    """Newest first, all models alike. The last days wait for a top-up, since the current runs cover them meanwhile."""
    overdue = clock.current_hour() - UNSETTLED - _TOP_UP_EVERY + 1
    plan = []
    for model, coverage in coverages.items():
        last_held = coverage.held[-1][1] if coverage.held and not coverage.request.refetch else LATEST
        due = [span for span in coverage.missing if span[0] <= max(last_held, overdue)]
        plan += [(model, span) for span in spans.pieces(due, _DAYS_AT_ONCE)]
    return sorted(plan, key=lambda step: -step[1][1])


def _announce(plan: list[tuple[WeatherModel, Span]]) -> None:
    first, last = min(span[0] for _, span in plan), min(plan[0][1][1], clock.current_hour())
    if last - first > spans.WORTH_A_NOTE:
        log.info("Fetching past forecasts, %s to %s.", spans.day(first), spans.day(last))
