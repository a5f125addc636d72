"""Open-Meteo's archive: the final reanalysis, which is days late, and the prompt series that reaches up to now."""

from collections.abc import Iterator
from datetime import UTC

from tempcast.core import clock
from tempcast.core.clock import Hour
from tempcast.core.history import History
from tempcast.core.site import Origin, Site, distance_km
from tempcast.plugin.source import Chunk, Request
from tempcast.sources import spans
from tempcast.sources.coverage import Coverage
from tempcast.sources.derived import wind_components
from tempcast.sources.open_meteo import CREDIT, TERMS, weather_models
from tempcast.sources.open_meteo.client import FREE_TIER, at_site_height, download, weight
from tempcast.sources.open_meteo.reply import Reply
from tempcast.sources.spans import Span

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
        coverage, revised = self._coverage(request)
        for span in spans.announced(spans.pieces(coverage.missing, _DAYS_AT_ONCE), "the reanalysis"):
            history, reply = series(request, FINAL, span)
            coverage = coverage.with_history(history)
            memo = {**coverage.memo, "revised": revised, "elevation": reply.elevation}
            yield Chunk(history, origin=_origin(request.site, reply), elevation=reply.elevation, memo=memo)

    def cost(self, request: Request) -> float:
        return _cost(self._coverage(request)[0].missing)

    def _coverage(self, request: Request) -> tuple[Coverage, Hour]:
        return Coverage.of(request, _FINAL_FROM, at_site_height(request.site, request.memo)).revising()


class PromptSeries:
    terms = TERMS
    delayed = True
    quota = FREE_TIER

    def fetch(self, request: Request) -> Iterator[Chunk]:
        coverage = self._coverage(request)
        for span in spans.pieces(self._missing(request), _DAYS_AT_ONCE):
            prompt, reply = series(request, PROMPT, span)
            coverage = coverage.with_history(prompt)
            memo = {**coverage.memo, "elevation": reply.elevation, "run": weather_models.named(PROMPT).newest_run()}
            yield Chunk(prompt=prompt, elevation=reply.elevation, memo=memo, credit=CREDIT)

    def cost(self, request: Request) -> float:
        return _cost(self._missing(request))

    def _missing(self, request: Request) -> list[Span]:
        nothing_new = request.only_new and request.memo.get("run") == weather_models.named(PROMPT).newest_run()
        return [] if nothing_new else self._coverage(request).missing

    def _coverage(self, request: Request) -> Coverage:
        bounds = _PROMPT_FROM, clock.current_hour() if request.end is None else request.end
        return Coverage.accompanying(request, at_site_height(request.site, request.memo), request.periods, bounds)


def series(request: Request, model: str, span: Span) -> tuple[History, Reply]:
    reply = download(request, request.settings.archive_url, [model], [*_NAMES.values(), *_WIND], span)
    columns = {variable: reply[name] for variable, name in _NAMES.items()}
    columns["u10"], columns["v10"] = wind_components(*(reply[name] for name in _WIND))
    return History.of(reply.hours, columns), reply


def _cost(missing: list[Span]) -> float:
    return sum(weight(len(_NAMES) + len(_WIND), span) for span in spans.pieces(missing, _DAYS_AT_ONCE))


def _origin(site: Site, reply: Reply) -> Origin:
    ground = reply.elevation if site.elevation is None else site.elevation
    return Origin(
        "reanalysis",
        "ERA5-Land and ERA5 through Open-Meteo, adjusted to the ground's height",
        f"{CREDIT}. Contains modified Copernicus Climate Change Service information",
        round(distance_km(site.latitude, site.longitude, reply.latitude, reply.longitude), 1),
        None if reply.elevation is None or ground is None else reply.elevation - ground,
    )
