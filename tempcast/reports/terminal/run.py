"""A daily run in a few plain lines, fit for cron's mail."""

from collections.abc import Iterator, Sequence

from tempcast.core import clock
from tempcast.core.units import Unit
from tempcast.jobs.daily.day import Day, SiteDay
from tempcast.jobs.verify import RECENT
from tempcast.reports import phrases
from tempcast.reports.verdict import counted
from tempcast.settings import Settings

_MOST_SHOWN = 10


def summary(day: Day, settings: Settings) -> str:
    """Every site while they are few. Of many, only those where frost or heat is likeliest."""
    every = list(day.sites.values())
    at_risk = sorted(filter(_risk, every), key=_risk, reverse=True)
    shown = every if len(every) <= _MOST_SHOWN else at_risk[:_MOST_SHOWN]
    served = sum(bool(each.served) for each in every)
    totals = [
        f"{served:,} of {counted(len(every), 'site')} forecast",
        f"{len(at_risk):,} at risk of frost or heat",
        counted(sum(each.new for each in every), "new forecast"),
        f"{counted(sum(len(each.alerted) for each in every), 'alert')} sent",
        f"{counted(sum(len(each.updated) for each in every), 'model')} updated",
        counted(len(day.troubles), "failure"),
    ]
    paragraphs = ["\n  ".join(_site_lines(each, settings.unit)) for each in shown]
    return "\n\n".join([*paragraphs, f"{', '.join(totals)}.\nReports: {settings.reports_folder}"])


def failure(day: Day) -> str:
    places = few(list(dict.fromkeys(trouble.where for trouble in day.troubles)))
    return f"Part of the run failed ({'; '.join(places)}). The rest was done, and the next run tries again."


def few(lines: Sequence[str]) -> list[str]:
    rest = len(lines) - _MOST_SHOWN
    return [*lines[:_MOST_SHOWN], *[f"and {rest:,} more"] * (rest > 0)]


def _risk(today: SiteDay) -> float:
    """The highest chance of frost or heat, if it reaches the site's threshold."""
    chance = max((peak.chance for peak in today.peaks), default=0)
    return chance if today.site.thresholds.is_alarming(chance) else 0


def _site_lines(today: SiteDay, unit: Unit) -> Iterator[str]:
    site = today.site
    yield f"{site.name} ({today.served[0]})" if today.served else f"{site.name}: no forecast"
    leading = 2 + sum(not peak.whole for peak in today.peaks)  # through the next whole day and night
    for position, peak in enumerate(today.peaks):
        if position < leading or site.thresholds.is_alarming(peak.chance):
            yield phrases.headline(peak, site, unit, clock.now())
    if score := today.score:
        hours = counted(score.hours, "provisional hour" if score.provisional else "hour")
        error = f"{unit.difference(score.mae):.1f} {unit.symbol}"
        yield f"In the last {RECENT // clock.DAY} days {score.model} was off by {error} on average, over {hours}."
    for label, models in (
        ("Skipped for want of a recent reading", today.skipped),
        ("Errors are drifting", today.drifting),
        ("Updated", today.updated),
        ("Update rejected as worse", today.rejected),
    ):
        if models:
            yield f"{label}: {', '.join(models)}."
