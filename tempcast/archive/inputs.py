"""What a single forecast starts from: its issue hour, and the few weeks of data before it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from tempcast.archive.workspace import Workspace
from tempcast.core import clock
from tempcast.core.clock import DAY, HOUR, LATEST, Hour, Instant, When, iso, parse_hour
from tempcast.core.errors import NoRecentReading, TempcastError, UsageError
from tempcast.core.record import LEAD_IN, Record
from tempcast.core.site import Site
from tempcast.engine.issuing import Moment
from tempcast.engine.lineup import Lineup
from tempcast.store import guidance

OLDEST_READING = DAY
LOOK_BACK = 3 * DAY  # the readings that people are told of


def check_clock(workspace: Workspace, site: Site) -> None:
    """Refuse to forecast for a present that the store has left behind."""
    if (last := workspace.known_past(site)[1]) > clock.current_hour() + 1:
        raise TempcastError(
            f"This machine's clock says {clock.iso_instant(clock.now())}, but {site.name} has readings up to "
            f"{iso(last)}. Set the clock, and run this again."
        )


@dataclass(frozen=True)
class Present:
    """A site at one instant. Reading and judging its last weeks is slow, so all that needs them shares one record."""

    workspace: Workspace
    site: Site
    lineups: Sequence[Lineup] = ()  # the models that are to forecast
    now: Instant = field(default_factory=clock.now)

    @cached_property
    def last_stored(self) -> Hour:
        """The newest hour with a temperature, trusted or not; this hour if there is none."""
        span = self.workspace.reading_span(self.site)
        return min(span[1] if span else LATEST, self.now // HOUR)

    @cached_property
    def record(self) -> Record:
        window, guidance_hours = _windows(self.lineups)
        start = min(self.last_stored - LOOK_BACK, self.now // HOUR - OLDEST_READING - window)
        return self.workspace.record_at(self.site, self.now, start, guidance_hours)

    def moment(self, lineup: Lineup) -> Moment:
        """With guidance a forecast starts now. Without, it starts at the last reading, which must be recent."""
        site, hour = self.site, self.now // HOUR
        if lineup.guided and self.workspace.has_current_guidance(site):
            return Moment("live", hour, self.now)
        last = int(self.record.truth.observed.max(initial=self.workspace.span(site)[1] - LEAD_IN))
        if hour - last >= OLDEST_READING:
            doubt = self.record.told_doubts(hour).get("readings")
            advice = doubt or "Fetch or import newer data, or add --at last to forecast from that hour."
            raise NoRecentReading(
                f"The last reading of {site.name} is from {iso(last)}, {hour - last:,} hours ago, and "
                f"{'there is no current guidance' if lineup.guided else f'{lineup.name} uses no guidance'}. {advice}"
            )
        return Moment("live", last, self.now)


def past_moment(workspace: Workspace, site: Site, at: When) -> Moment:
    """For a hindcast at a typed time, or at the last reading."""
    hour = workspace.last_reading(site) if str(at).lower() == "last" else parse_hour(at, site.clock)
    if hour > clock.current_hour():
        raise UsageError(f"--at {at} is in the future. Leave it out for a live forecast.")
    first, last = workspace.known_past(site)
    covered = guidance.span(workspace.db, site)
    if not first <= hour <= max(last + OLDEST_READING, covered[1] if covered else last):
        raise TempcastError(f"--at must lie inside the history of {site.name}, {iso(first)} to {iso(last)}.")
    return Moment("hindcast", hour, clock.now())


def read_inputs(workspace: Workspace, site: Site, lineups: Sequence[Lineup], moments: Sequence[Moment]) -> Record:
    """For hindcasts: one record that serves all of these models, each at its moment."""
    window, guidance_hours = _windows(lineups)
    start = min(moment.issued for moment in moments) - window
    return workspace.record_at(site, max(moment.known_by for moment in moments), start, guidance_hours)


def _windows(lineups: Sequence[Lineup]) -> tuple[int, int]:
    """The past hours of readings and of guidance that these models read."""
    needs = [model.needs for lineup in lineups for model in lineup.models.values()]
    readings = max((each.window for each in needs), default=0)
    return readings, max((each.window for each in needs if each.guidance), default=0)
