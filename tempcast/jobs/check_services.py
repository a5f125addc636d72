"""Try each live service with one small request, through the clients that `fetch` uses. Nothing is stored."""

from collections.abc import Callable
from copy import replace
from dataclasses import dataclass
from functools import partial

import numpy as np
lazy import pandas as pd

from tempcast.core import clock, quality
from tempcast.core.clock import DAY, HOUR
from tempcast.core.errors import TempcastError
from tempcast.core.history import VARIABLES, History
from tempcast.core.progress import track
from tempcast.core.site import Site, distance_km
from tempcast.plugin.registry import build_source
from tempcast.plugin.source import Request
from tempcast.settings import Settings
from tempcast.sources.guidance.current_runs import CurrentRuns
from tempcast.sources.guidance.previous_runs import previous_runs
from tempcast.sources.history import reanalysis
from tempcast.sources.history.home_assistant.client import HomeAssistant
from tempcast.sources.history.iem import reports, stations
from tempcast.sources.http import Effort
from tempcast.sources.open_meteo import places, weather_models
from tempcast.sources.open_meteo.weather_models import WeatherModel

# Every service covers it, and its airport reports all six variables around the clock.
_CHICAGO = Site("Chicago", 41.96, -87.93)
_AIRPORT = "KORD"
_LOOK_BACK = 14 * DAY


@dataclass(frozen=True)
class Check:
    service: str
    ok: bool
    detail: str


def check_services(settings: Settings, *, cds: bool = False) -> list[Check]:
    """Copernicus is tried only if asked, since it needs a key and its jobs can queue for long."""
    request = Request(_CHICAGO, settings, patience=0)
    models = weather_models.chosen(_CHICAGO, settings)
    probes: dict[str, Callable[[Request], str]] = {
        "reanalysis": partial(_archive, model=reanalysis.FINAL, most_behind=10 * DAY),
        "prompt series": partial(_archive, model=reanalysis.PROMPT, most_behind=DAY // 2),
        "current guidance": partial(_current_guidance, models=models),
        **{f"past guidance, {one.name}": partial(_past_guidance, model=one) for one in models if one.days},
        "place search": _place_search,
        "airport reports": _airport,
        **({"Home Assistant": _home_assistant} if settings.home_assistant_url else {}),
        **({"Copernicus": _copernicus} if cds else {}),
    }
    return [_check(service, probes[service], request) for service in track(list(probes), "Checking services")]


def frame(checks: list[Check]) -> pd.DataFrame:
    return pd.DataFrame(checks)


def _check(service: str, probe: Callable[[Request], str], request: Request) -> Check:
    try:
        return Check(service, True, probe(request))
    except TempcastError as error:
        return Check(service, False, str(error))


def _archive(request: Request, model: str, most_behind: int) -> str:
    now = clock.current_hour()
    return _judge(reanalysis.series(request, model, (now - _LOOK_BACK, now))[0], most_behind)


def _current_guidance(request: Request, models: list[WeatherModel]) -> str:
    reach: dict[str, int] = {}
    for site in dict.fromkeys(map(_site_for, models)):
        names = tuple(model.name for model in models if _site_for(model) == site)
        there = replace(request, site=site, settings=replace(request.settings, guidance_models=names))
        found = [chunk.guidance for chunk in CurrentRuns().fetch(there)]
        reach |= {name: int(one.valid.max()) - clock.current_hour() for one in found for name in one.models}
    short = [model.name for model in models if reach.get(model.name, 0) < (DAY // 2 if model.area else 2 * DAY)]
    _require(not short, f"Too short a forecast, or none, from {', '.join(short)}. Check the setting guidance_models.")
    return f"{len(reach)} models, each at least {min(reach.values(), default=0)} h ahead"


def _past_guidance(request: Request, model: WeatherModel) -> str:
    now = clock.current_hour()
    past, _ = previous_runs(replace(request, site=_site_for(model)), model, (now - 7 * DAY, now - 3 * DAY))
    ages = np.unique(past.valid - past.known_at // HOUR)
    _require(len(past) > 0 and ages[0] == DAY - model.delay, "The runs of the day before are missing.")
    return f"{len(past)} values, known {', '.join(map(str, ages))} h ahead"


def _site_for(model: WeatherModel) -> Site:
    """A regional model is tried inside its own domain."""
    return Site("its domain", *model.area.middle) if model.area and not model.area.holds(_CHICAGO) else _CHICAGO


def _place_search(request: Request) -> str:
    match = places.look_up(_CHICAGO.name, request.settings)[0]
    off = distance_km(match.latitude, match.longitude, _CHICAGO.latitude, _CHICAGO.longitude)
    _require(off < 50, f"Its first match for Chicago is {match}.")
    return str(match)


def _airport(request: Request) -> str:
    now, listed = clock.current_hour(), stations.every(request.settings, request.shared, Effort.given(60))
    history, _ = reports.download(request, stations.called(_AIRPORT, listed), (now - 2 * DAY, now))
    return f"{len(listed):,} stations; at {_AIRPORT} {_judge(history, DAY // 2)}"


def _home_assistant(request: Request) -> str:
    home, now = HomeAssistant.of(request.settings, request.patience), clock.current_hour()
    names = [state.entity_id for state in home.states() if state.is_temperature]
    _require(bool(names), "This token can see no thermometer.")
    means = home.hourly_means(names, (now - DAY, now))
    return f"{len(names)} thermometers, {sum(map(bool, means.values()))} with long-term statistics"


def _copernicus(request: Request) -> str:
    start = clock.current_hour() - _LOOK_BACK
    chunks = build_source("cds").fetch(replace(request, start=start, end=start + 2 * DAY, patience=60))
    return _judge(max((chunk.history for chunk in chunks), key=len), _LOOK_BACK)


def _judge(history: History, most_behind: int) -> str:
    """A change of unit or of a variable's name shows as a variable with no plausible value."""
    plausible = quality.screened(history)
    lacking = [variable for variable in VARIABLES if np.isnan(plausible[variable]).all()]
    _require(not lacking, f"It sent no plausible values of {', '.join(lacking)}.")
    behind = clock.current_hour() - int(plausible.observed[-1])
    _require(behind <= most_behind, f"Its newest hour is {behind} h old, and should be at most {most_behind}.")
    return f"all six variables, up to {clock.iso(plausible.observed[-1])}"


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise TempcastError(problem)
