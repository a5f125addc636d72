"""An open store with its settings, which every job takes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

lazy import tzfpy

from tempcast.core.cases import LONGEST_HORIZON
from tempcast.core.clock import DAY, EARLIEST, HOUR, LATEST, Hour, Instant, current_hour
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.record import GUIDANCE_LEAD_IN, LEAD_IN, Record
from tempcast.core.site import Site, distance_km, wrap_longitude
from tempcast.settings import Settings
from tempcast.store import guidance, history, sites
from tempcast.store.database import Database, open_store

_SAME_PLACE_KM = 1
_NAMES_SHOWN = 10


@dataclass(frozen=True)
class Workspace:
    db: Database
    settings: Settings

    def site(self, name: str | None = None) -> Site:
        """The named site, or the only one."""
        if name is not None and (site := sites.find(self.db, name)):
            return site
        every = sites.every(self.db)
        if not every:
            raise TempcastError(
                f"The store {self.settings.db} has no sites yet. "
                "Start with `tempcast fetch --lat LAT --lon LON` or `tempcast import FILE --site NAME`."
            )
        if name is None and len(every) == 1:
            return every[0]
        names = ", ".join(site.name for site in every[:_NAMES_SHOWN]) + (", ..." if every[_NAMES_SHOWN:] else "")
        if name is None:
            raise UsageError(f"The store holds several sites. Choose one with --site: {names}.")
        raise TempcastError(f"There is no site {name!r}. The store holds: {names}.")

    def site_at(self, name: str, latitude: float | None, longitude: float | None) -> Site:
        """The stored site of that name, or a new one (not yet stored) at these coordinates."""
        stored = sites.find(self.db, name)
        if stored and latitude is None and longitude is None:
            return stored
        if latitude is None or longitude is None:
            raise UsageError(f"Say where {name} is, with both --lat and --lon.")
        site = Site(name, latitude, wrap_longitude(longitude))
        if not stored:
            return replace(site, zone=_zone_at(site))
        if distance_km(stored.latitude, stored.longitude, site.latitude, site.longitude) > _SAME_PLACE_KM:
            raise TempcastError(
                f"{stored.name} is at {stored.latitude:g}, {stored.longitude:g}. Give another place a new --site name."
            )
        return stored

    def record(self, site: Site, start: Hour = EARLIEST, end: Hour = LATEST) -> Record:
        """Read what is needed to know the truth and the inputs from `start` to `end`."""
        return self._record(site, start, end, start - GUIDANCE_LEAD_IN)

    def record_at(self, site: Site, now: Instant, start: Hour, guidance_hours: int = 0) -> Record:
        """What is known at an instant: the readings from `start`, and at least these last hours of guidance."""
        hour = now // HOUR
        record = self._record(site, start, hour, hour - max(guidance_hours, GUIDANCE_LEAD_IN))
        return replace(record, guidance=record.guidance.known_by(now))

    def _record(self, site: Site, start: Hour, end: Hour, guidance_start: Hour) -> Record:
        prompt = history.load(self.db, site, start - LEAD_IN, end, prompt=True)
        final = history.load(self.db, site, start - LEAD_IN, end)
        return Record(site, final, prompt, guidance.load(self.db, site, guidance_start, end + LONGEST_HORIZON + DAY))

    def reading_span(self, site: Site) -> tuple[Hour, Hour] | None:
        """The first and the last hour with a temperature, in either series."""
        spans = [span for prompt in (False, True) if (span := history.span(self.db, site, prompt=prompt))]
        return (min(first for first, _ in spans), max(last for _, last in spans)) if spans else None

    def span(self, site: Site) -> tuple[Hour, Hour]:
        """The `reading_span` of a site that must have readings."""
        if not (span := self.reading_span(site)):
            raise TempcastError(f"{site.name} has no temperatures yet. Add some with `tempcast fetch` or `import`.")
        return span

    def known_past(self, site: Site) -> tuple[Hour, Hour]:
        """The span of the readings. Until there are any, that of the guidance up to now stands in."""
        if not self.reading_span(site) and (covered := guidance.span(self.db, site)):
            return min(covered[0], current_hour()), min(covered[1], current_hour())
        return self.span(site)

    def last_reading(self, site: Site) -> Hour:
        """The newest hour with a temperature that quality control lets through."""
        last = self.span(site)[1]
        trusted = self.record(site, last).truth.observed
        return int(trusted[-1]) if len(trusted) else last - LEAD_IN

    def has_current_guidance(self, site: Site) -> bool:
        covered = guidance.span(self.db, site)
        return covered is not None and covered[1] > current_hour()

    def prompt_start(self, site: Site) -> Hour | None:
        span = history.span(self.db, site, prompt=True)
        return span[0] if span else None

    def is_store(self, path: Path) -> bool:
        return path.exists() and path.samefile(self.settings.db)

    def protect(self, out: Path | None) -> None:
        """Refuse to write a file over the store."""
        if out and self.is_store(out):
            raise UsageError(f"{out} is the store itself. Give --out another name.")

    def chosen_sites(self, name: str | None, every: bool) -> list[Site]:
        """What --site and --all-sites select."""
        if every and name:
            raise UsageError("Give either --site or --all-sites.")
        return (sites.every(self.db) if every else []) or [self.site(name)]


@contextmanager
def open_workspace(settings: Settings) -> Iterator[Workspace]:
    with open_store(settings.db) as db:
        yield Workspace(db, settings)


def claim(site: Site, source: str) -> Site:
    """Give a site its one source of truth, or refuse a second."""
    if site.source not in (None, source):
        held = site.origin.description if site.origin else site.source
        raise TempcastError(
            f"{site.name} takes its history from {held}, and a second source would blur its scores. "
            f"Use a new site, such as --site '{site.name}-{source}' --lat {site.latitude:g} --lon {site.longitude:g}."
        )
    return replace(site, source=source)


def _zone_at(site: Site) -> str:
    return tzfpy.get_tz(site.longitude, site.latitude) or f"{site.solar_offset:+03d}:00"
