"""The archive's two series: the final reanalysis, days late, and the prompt one that reaches up to now."""

from collections.abc import Iterator
from datetime import UTC

from tempcast.core import clock
from tempcast.core.clock import Hour
from tempcast.core.history import History
from tempcast.core.site import Origin, Site, distance_km
from tempcast.plugin.source import Chunk, Request
from tempcast.sources import spans
from tempcast.sources.derived import wind_components
from tempcast.sources.open_meteo import CREDIT, TERMS
from tempcast.sources.open_meteo.client import FREE_TIER, download, weight
from tempcast.sources.open_meteo.reply import Reply
from tempcast.sources.spans import Coverage, Span

FINAL, PROMPT = "era5_seamless", "ecmwf_ifs"

_FINAL_FROM = clock.parse_hour("1940-01-01", UTC)
_PROMPT_FROM = clock.parse_hour("2017-01-01", UTC)
_DAYS_AT_ONCE = 365
_NAMES = {"t2m": "temperature_2m", "d2m": "dew_point_2m", "sp": "surface_pressure", "tp": "precipitation"}
_WIND = ("wind_speed_10m", "wind_direction_10m")


class Reanalysis:
    terms = TERMS
    delayed = True
    quota = FREE_TIER

    def fetch(self, request: Request) -> Iterator[Chunk]:
        coverage, revised = _coverage(request)
        for span in spans.announced(self._plan(request), "the reanalysis"):
            history, reply = series(request, FINAL, span)
            coverage = coverage.holding(spans.settled(history))
            memo = {**coverage.memo, "revised": revised}
            yield Chunk(history, origin=_origin(request.site, reply), elevation=reply.elevation, memo=memo)

    def cost(self, request: Request) -> float:
        return sum(weight(len(_NAMES) + len(_WIND), span) for span in self._plan(request))

    def _plan(self, request: Request) -> list[Span]:
        return spans.pieces(_coverage(request)[0].missing, _DAYS_AT_ONCE)


class PromptSeries(Reanalysis):
    def fetch(self, request: Request) -> Iterator[Chunk]:
        held = request.memo.get("held", [])
        for span in self._plan(request):
            prompt, reply = series(request, PROMPT, span)
            held = spans.merged([*held, spans.settled(prompt)])
            yield Chunk(prompt=prompt, elevation=reply.elevation, memo={"held": held}, credit=CREDIT)

    def _plan(self, request: Request) -> list[Span]:
        start = max(_PROMPT_FROM, request.start or _PROMPT_FROM)
        wanted = spans.within(request.periods, (start, clock.current_hour() if request.end is None else request.end))
        return spans.pieces(spans.without(wanted, request.memo.get("held", [])), _DAYS_AT_ONCE)


def series(request: Request, model: str, span: Span) -> tuple[History, Reply]:
    reply = download(request, request.settings.archive_url, [model], [*_NAMES.values(), *_WIND], span)
    columns = {variable: reply[name] for variable, name in _NAMES.items()}
    columns["u10"], columns["v10"] = wind_components(*(reply[name] for name in _WIND))
    return History.of(reply.hours, columns), reply


def _coverage(request: Request) -> tuple[Coverage, Hour]:
    return Coverage.of(request, _FINAL_FROM).revising(request)


def _origin(site: Site, reply: Reply) -> Origin:
    ground = reply.elevation if site.elevation is None else site.elevation
    return Origin(
        "reanalysis",
        "ERA5-Land and ERA5 through Open-Meteo, adjusted to the ground's height",
        f"{CREDIT}. Contains modified Copernicus Climate Change Service information",
        round(distance_km(site.latitude, site.longitude, reply.latitude, reply.longitude), 1),
        None if reply.elevation is None or ground is None else reply.elevation - ground,
    )
