"""The weather models that Open-Meteo serves, and which of them a place gets by default."""

from dataclasses import dataclass, replace
from datetime import UTC

from tempcast.core import clock
from tempcast.core.clock import Hour
from tempcast.core.site import Site
from tempcast.settings import Settings
from tempcast.sources.open_meteo import CREDIT

_PUBLISHED_AFTER = 8  # hours from a run's start until even the slowest model can be downloaded
_MET_OFFICE_CREDIT = "Met Office forecasts through Open-Meteo.com (https://open-meteo.com), CC BY-SA 4.0"
_MOST_REGIONAL = 3  # more would cost a site over 10 calls a day


@dataclass(frozen=True)
class Area:
    """Roughly a regional model's domain, without its edges. The service has the last word on what it covers."""

    south: float
    north: float
    west: float
    east: float

    def holds(self, site: Site) -> bool:
        return self.south <= site.latitude <= self.north and self.west <= site.longitude <= self.east

    @property
    def middle(self) -> tuple[float, float]:
        return (self.south + self.north) / 2, (self.west + self.east) / 2


@dataclass(frozen=True)
class WeatherModel:
    name: str
    area: Area | None = None  # None: the world
    days: int = 7  # how many days before an hour Previous Runs keeps a forecast for it
    since: str = "2024-01-01"  # when Previous Runs begins
    step: int = 1  # hours between its own values, which the service interpolates
    every: int = 6  # hours between the runs that are fetched

    @property
    def archived_from(self) -> Hour:
        return clock.parse_hour(self.since, UTC)

    @property
    def delay(self) -> int:
        """Hours from a run's start until its values in Previous Runs could have been known.

        Coarse output is interpolated by a cubic, which reads two steps ahead and so into a later run.
        """
        return _PUBLISHED_AFTER + (2 * self.step - 1 if self.step > 1 else 0)

    @property
    def credit(self) -> str:
        return _MET_OFFICE_CREDIT if self.name.startswith("ukmo_") else CREDIT

    def newest_run(self) -> Hour:
        """The start of the newest run that should be out by now."""
        return (clock.current_hour() - _PUBLISHED_AFTER) // self.every * self.every


_UNITED_STATES = Area(24, 50, -125, -66)
_FRANCE = Area(41, 51.2, -5.5, 10)
_NORTHERN_EUROPE = Area(42, 67, -25, 25)
_ALPS = Area(43.5, 49, 4, 15)

GLOBAL = (
    WeatherModel("ecmwf_ifs025", step=3, since="2024-02-03"),
    WeatherModel("dwd_icon_global"),
    WeatherModel("ncep_gfs_global"),
    WeatherModel("cmc_gem_gdps", step=3, every=12),
    WeatherModel("ecmwf_aifs025_single", step=6, since="2025-02-20"),
)
# A place gets the first few of these that cover it.
REGIONAL = (
    WeatherModel("ncep_hrrr_conus", _UNITED_STATES, days=1),
    WeatherModel("ncep_nbm_conus", _UNITED_STATES, since="2024-10-08"),
    WeatherModel("cmc_gem_hrdps", Area(41.5, 68, -141, -52), days=1),
    WeatherModel("metno_nordic", Area(54.5, 71.5, 4, 32), days=1),
    WeatherModel("ukmo_uk_deterministic_2km", Area(49.5, 61, -11, 2), days=1),
    WeatherModel("dwd_icon_d2", Area(44.5, 57, 2, 19), days=1),
    WeatherModel("meteofrance_arome_france", _FRANCE, days=1, since="2024-01-02"),
    WeatherModel("dwd_icon_eu", Area(30, 70, -23, 62), days=4),
    WeatherModel("dmi_harmonie_arome_europe", _NORTHERN_EUROPE, days=1, since="2024-07-01"),
    WeatherModel("jma_msm", Area(23, 47, 121, 149), days=2),
)
_ON_REQUEST = (
    WeatherModel("ecmwf_ifs"),
    WeatherModel("ukmo_global_deterministic_10km"),
    WeatherModel("ncep_aigfs025", step=6, since="2026-01-07"),
    WeatherModel("ncep_nam_conus", _UNITED_STATES, days=1, since="2025-09-01"),
    WeatherModel("meteofrance_arome_france_hd", _FRANCE, days=1),
    WeatherModel("knmi_harmonie_arome_netherlands", Area(49.5, 55.5, 1, 10.5), days=1, since="2024-07-01"),
    WeatherModel("knmi_harmonie_arome_europe", _NORTHERN_EUROPE, days=1, since="2024-07-01"),
    WeatherModel("meteoswiss_icon_ch1", _ALPS, days=0),
    WeatherModel("meteoswiss_icon_ch2", _ALPS, days=4, since="2025-07-29"),
)
_KNOWN = frozendict({model.name: model for model in (*GLOBAL, *REGIONAL, *_ON_REQUEST)})
_OLDER_NAMES = frozendict(
    icon_global="dwd_icon_global",
    icon_eu="dwd_icon_eu",
    icon_d2="dwd_icon_d2",
    gfs_global="ncep_gfs_global",
    gfs_hrrr="ncep_hrrr_conus",
    gem_global="cmc_gem_gdps",
    gem_hrdps_continental="cmc_gem_hrdps",
    arome_france="meteofrance_arome_france",
    arome_france_hd="meteofrance_arome_france_hd",
)


def named(name: str) -> WeatherModel:
    """An unknown model is taken for a six-hourly one, whose values count as known latest, so that none leaks."""
    return replace(_KNOWN.get(_OLDER_NAMES.get(name, name)) or WeatherModel(name, step=6), name=name)


def chosen(site: Site, settings: Settings) -> list[WeatherModel]:
    """Global models first: a reply is not even JSON if the first model asked for does not cover the place."""
    if settings.guidance_models is not None:
        return sorted(map(named, dict.fromkeys(settings.guidance_models)), key=lambda model: bool(model.area))
    return [*GLOBAL, *[model for model in REGIONAL if model.area and model.area.holds(site)][:_MOST_REGIONAL]]
