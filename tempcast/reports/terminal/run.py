"""A daily run in a few plain lines, fit for cron's mail."""

from collections.abc import Iterator

from tempcast.core.units import Unit
from tempcast.reports import phrases
from tempcast.reports.phrases import MOST_LISTED, counted, few
from tempcast.results.run import RunLog, SiteLog
from tempcast.settings import Settings


def describe_run(run: RunLog, settings: Settings) -> str:
    """Every site while they are few. Of many, only those where frost or heat is likeliest."""
    every = list(run.sites.values())
    at_risk = sorted(filter(_risk, every), key=_risk, reverse=True)
    shown = every if len(every) <= MOST_LISTED else at_risk[:MOST_LISTED]
    served = sum(bool(each.models) for each in every)
    totals = [
        f"{served:,} of {counted(len(every), 'site')} forecast",
        f"{len(at_risk):,} at risk of frost or heat",
        counted(sum(each.new for each in every), "new forecast"),
        f"{counted(sum(each.alerts for each in every), 'alert')} sent",
        *[f"{counted(sum(len(each.updated) for each in every), 'model')} updated"] * (run.job == "daily"),
        counted(len(run.troubles), "failure"),
    ]
    paragraphs = ["\n  ".join(_site_lines(each, settings.unit)) for each in shown]
    return "\n\n".join([*paragraphs, f"{', '.join(totals)}.\nReports: {settings.reports_folder}"])


def describe_failure(run: RunLog) -> str:
    places = few(list(dict.fromkeys(trouble.where for trouble in run.troubles)))
    return f"Part of the run failed ({'; '.join(places)}). The rest was done, and the next run tries again."


def _risk(today: SiteLog) -> float:
    """The highest chance of frost or heat among the nights and days at risk."""
    shown = today.situation.shown if today.situation else []
    return max((each.peak.chance for each in shown if each.peak and each.at_risk), default=0)


def _site_lines(today: SiteLog, unit: Unit) -> Iterator[str]:
    name, situation = today.site.name, today.situation
    yield (
        f"{name} ({situation.issued.forecast.run.model})" if situation and situation.issued else f"{name}: no forecast"
    )
    if situation:
        yield from filter(None, [phrases.stale_warning(situation)])
        told = (each for each in situation.headlines if each.position == 0 or each.at_risk)
        yield from (line for each in told for line in phrases.headline_lines(each, situation, unit))
        yield phrases.reading_line(situation, unit)
    if today.score:
        yield phrases.recent_record(today.score, unit)
    for label, models in (
        ("Skipped for want of a recent reading", today.skipped),
        ("Errors are drifting", today.drifting),
        ("Updated", today.updated),
        ("Update rejected as worse", today.rejected),
    ):
        if models:
            yield f"{label}: {', '.join(models)}."
