"""A forecast on the terminal: what a person acts on, then the hours or days, and last how it was made."""

from collections.abc import Iterator
from datetime import date

import numpy as np
from rich.console import Console
from rich.text import Text

from tempcast.core.arrays import Floats
from tempcast.core.clock import DAY, to_datetime
from tempcast.core.periods import HIGH, LOW
from tempcast.core.prediction import NORMAL
from tempcast.core.recent_score import RecentScore
from tempcast.core.situation import Prospect, Situation
from tempcast.core.summary import DEGREE_DAYS, Issued
from tempcast.core.units import Unit
from tempcast.reports import phrases
from tempcast.reports.terminal.chart import band_chart
from tempcast.reports.terminal.console import plain_table

_WIDEST_CHART, _PIPED_CHART = 110, 80
_LONGEST_BY_HOUR = 2 * DAY


def show_forecast(
    screen: Console, situation: Situation, unit: Unit, score: RecentScore | None, *, hourly: bool = True
) -> None:
    issued = situation.issued
    assert issued
    by_day = issued.forecast.ahead.sum() > _LONGEST_BY_HOUR
    screen.print(Text(_title(issued), "bold"))
    for prospect in situation.headlines:
        if not by_day or prospect.position <= 0 or (prospect.position == 1 and prospect.at_risk):
            first, *rest = phrases.headline_lines(prospect, situation, unit)
            screen.print(Text(first, "bold red" if prospect.at_risk else ""), *rest, sep="\n")
    screen.print(Text(phrases.reading_line(situation, unit), "bold red" if situation.is_silent else ""))
    for doubt in situation.doubts.values():
        screen.print(Text(doubt, "bold red"))
    if (regime := issued.forecast.regime[0]) != NORMAL:
        screen.print(f"This forecast was made {regime}.")

    screen.print(f"\n{unit.symbol}, with the range that holds 8 times in 10")
    screen.print(_chart(screen, issued, unit))
    if by_day:
        screen.print("\nEach day's high and the low of the night after it, with their 80% ranges")
        screen.out(_days(situation, unit))
    elif hourly:
        screen.out(_hours(situation, unit))
    if issued.summary.degree_days:
        screen.out(_degree_days(issued, unit))
    screen.print(Text("\n".join(_making(situation, unit, score)), "dim"))


def _title(issued: Issued) -> str:
    site, is_live = issued.site, issued.forecast.run.kind == "live"
    place = f"{site.name} ({phrases.crop_name(site)})" if site.crop else site.name
    since = to_datetime(issued.forecast.issued[0], site.clock)
    return f"{place}: {'forecast' if is_live else 'hindcast'} from {since:%a %Y-%m-%d %H:%M %Z}"


def _chart(screen: Console, issued: Issued, unit: Unit) -> Text:
    forecast, ahead = issued.forecast, issued.forecast.ahead[0]
    times = [to_datetime(hour, issued.site.clock) for hour in forecast.valid[0, ahead]]
    every = DAY if len(times) > 3 * DAY else 6
    ticks = {
        at: f"{time:%H}h" if time.hour else f"{time:%a}" for at, time in enumerate(times) if time.hour % every == 0
    }
    curves = (forecast.t2m, forecast.quantile(10), forecast.quantile(90))
    curve, low, high = (unit.temperature(values[0, ahead]) for values in curves)
    width = min(screen.width, _WIDEST_CHART if screen.is_terminal else _PIPED_CHART)
    return band_chart(curve, low, high, ticks, width, plain=screen.options.ascii_only)


def _hours(situation: Situation, unit: Unit) -> str:
    assert situation.issued
    site, forecast = situation.site, situation.issued.forecast
    ahead = forecast.ahead[0]

    def temperatures(values: Floats) -> list[str]:
        return ["" if np.isnan(value) else phrases.degrees(value, unit) for value in values[0, ahead]]

    lows, highs = (temperatures(forecast.quantile(level)) for level in (10, 90))
    chances = forecast.extras["chance_below"][0, ahead] * ("frost" in situation.thresholds)
    columns = {
        "Time": [f"{to_datetime(hour, site.clock):%a %d %H:%M}" for hour in forecast.valid[0, ahead]],
        unit.symbol: temperatures(forecast.t2m),
        "80% range": [f"{low} to {high}" for low, high in zip(lows, highs, strict=True)],
        "Wet bulb": temperatures(forecast.extras["wet_bulb"]),
        "Dew point": temperatures(forecast.extras["d2m"]),
        "Frost chance": [phrases.percent(chance) if chance >= 0.01 else "" for chance in chances],
    }
    return plain_table(columns)


def _days(situation: Situation, unit: Unit) -> str:
    found = {(each.period, each.date): each for each in situation.shown if each.position >= 0}
    dates = sorted({day for _, day in found})

    def extremes(prospects: list[Prospect | None]) -> list[str]:
        peaks = [prospect.peak if prospect else None for prospect in prospects]
        ranges = [phrases.likely_range(peak, unit) if peak else "" for peak in peaks]
        width = max(map(len, ranges))
        return [
            f"{phrases.degrees(peak.t2m, unit)} {text:>{width}}" if peak else ""
            for peak, text in zip(peaks, ranges, strict=True)
        ]

    def chance(prospect: Prospect | None) -> str:
        peak = prospect.peak if prospect and phrases.has_chance_to_tell(prospect) else None
        return phrases.percent(peak.chance) if peak else ""

    highs, lows = ([found.get((period, day)) for day in dates] for period in (HIGH, LOW))
    return plain_table(
        {
            "Day": list(map(_day_name, dates)),
            f"High {unit.symbol}": extremes(highs),
            "Heat": list(map(chance, highs)),
            f"Night's low {unit.symbol}": extremes(lows),
            "Frost": list(map(chance, lows)),
            "Wind": [(low and low.peak and low.peak.windiness) or "" for low in lows],
        }
    )


def _degree_days(issued: Issued, unit: Unit) -> str:
    days = issued.summary.degree_days
    totals = {kind.capitalize(): [phrases.degree_day_total(day, kind, unit) for day in days] for kind in DEGREE_DAYS}
    return plain_table({"Degree days": [_day_name(date.fromisoformat(day.date)) for day in days], **totals}) + "\n"


def _making(situation: Situation, unit: Unit, score: RecentScore | None) -> Iterator[str]:
    """How far to trust the forecast, and then what it was made from."""
    issued = situation.issued
    assert issued
    site, forecast, error = issued.site, issued.forecast, issued.summary.held_out_rmse
    if score:
        yield f"{phrases.recent_record(score, unit)} See `tempcast verify`."
    if site.crop:
        yield "Kill temperatures are averages (`tempcast sites crops`), and a bud can be colder than the air."
    yield phrases.humidity_note(issued)
    if issued.summary.humidity and site.elevation is None:
        yield "If the site lies high, `tempcast sites set --elevation` makes the wet bulb more exact."
    yield from (note for note in issued.summary.notes if note not in situation.doubts.values())
    yield f"Made by the model {forecast.run.model}, version {forecast.version[0]}. Times are in {site.zone}."
    if error is not None:
        yield f"On days here that it had not seen, it missed by {unit.difference(error):.1f} {unit.symbol} (RMSE)."
    if site.origin:
        yield f"History: {site.origin.description} ({site.origin.kind})."
    yield from situation.credits


def _day_name(day: date) -> str:
    return f"{day:%a %d}"
