"""What a single forecast starts from: its issue hour, and the few weeks of data before it."""

from collections.abc import Sequence

from tempcast.archive.workspace import Workspace
from tempcast.core import clock
from tempcast.core.clock import DAY, When, iso, parse_hour
from tempcast.core.errors import NoRecentReading, TempcastError, UsageError
from tempcast.core.record import Record
from tempcast.core.site import Site
from tempcast.engine.issuing import Moment
from tempcast.engine.lineup import Lineup
from tempcast.store import guidance

OLDEST_READING = DAY


def check_clock(workspace: Workspace, site: Site) -> None:
    """Refuse to forecast for a present that the store has left behind."""
    if (last := workspace.known_past(site)[1]) > clock.current_hour() + 1:
        raise TempcastError(
            f"This machine's clock says {clock.iso_instant(clock.now())}, but {site.name} has readings up to "
            f"{iso(last)}. Set the clock, and run this again."
        )


def live_moment(workspace: Workspace, site: Site, lineup: Lineup) -> Moment:
    """With guidance a forecast starts now. Without, it starts at the last reading, which must be recent."""
    made_at, now = clock.now(), clock.current_hour()
    if lineup.guided and workspace.has_current_guidance(site):
        return Moment("live", now, made_at)
    last = workspace.last_reading(site)
    if now - last >= OLDEST_READING:
        doubt = workspace.record_at(site, made_at, last).told_doubts(now).get("readings")
        advice = doubt or "Fetch or import newer data, or add --at last to forecast from that hour."
        raise NoRecentReading(
            f"The last reading of {site.name} is from {iso(last)}, {now - last:,} hours ago, and "
            f"{'there is no current guidance' if lineup.guided else f'{lineup.name} uses no guidance'}. {advice}"
        )
    return Moment("live", last, made_at)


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
    """One record that serves all of these models, each at its moment."""
    needs = [model.needs for lineup in lineups for model in lineup.models.values()]
    start = min(moment.issued for moment in moments) - max(each.window for each in needs)
    guidance_hours = max((each.window for each in needs if each.guidance), default=0)
    return workspace.record_at(site, max(moment.known_by for moment in moments), start, guidance_hours)
