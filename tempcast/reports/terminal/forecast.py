"""A forecast on the terminal: what a person acts on, then the hours, then what it was made from."""

from rich.console import Console
from rich.text import Text

from tempcast.core import clock
from tempcast.core.clock import to_datetime
from tempcast.core.situation import Situation
from tempcast.core.units import Unit
from tempcast.reports import phrases
from tempcast.reports.terminal.chart import band_chart
from tempcast.reports.terminal.console import table
lazy from tempcast.verification.recent import RecentScore

_WIDEST_CHART = 110


def show_forecast(
    screen: Console, situation: Situation, unit: Unit, score: RecentScore | None, *, hourly: bool = True
) -> None:
    issued = situation.issued
    assert issued
    site, forecast, summary = issued.site, issued.forecast, issued.summary
    live = forecast.run.kind == "live"
    since = to_datetime(forecast.issued[0], site.clock)
    title = f"{site.name}: {forecast.run.model} {'forecast' if live else 'hindcast'} from {since:%a %Y-%m-%d %H:%M %Z}"
    screen.print(Text(title, "bold"), "")
    for prospect in situation.headlines:
        screen.print(Text(phrases.headline(prospect, situation, unit), "bold red" if prospect.at_risk else ""))
    screen.print(Text(phrases.reading_line(situation, unit), "bold red" if situation.is_silent else ""))

    ahead = forecast.ahead[0]
    times = [to_datetime(hour, site.clock) for hour in forecast.valid[0, ahead]]
    curves = [values[0, ahead] for values in (forecast.t2m, forecast.quantile(10), forecast.quantile(90))]
    ticks = {
        at: f"{time:%a}" if time.hour == 0 else f"{time:%H}h" for at, time in enumerate(times) if time.hour % 6 == 0
    }
    if len(times) > 3 * clock.DAY:
        ticks = {at: label for at, label in ticks.items() if times[at].hour == 0}
    width, plain = min(screen.width, _WIDEST_CHART), screen.options.ascii_only
    curve, low, high = (unit.temperature(values) for values in curves)
    screen.print(f"\n{unit.symbol}, with the range that holds 8 times in 10")
    screen.print(band_chart(curve, low, high, ticks, width, plain=plain))
    hours = zip(times, *([phrases.degrees(value, unit) for value in values] for values in curves), strict=True)
    rows = ((f"{time:%a %d %H:%M}", value, f"{below} to {above}") for time, value, below, above in hours)
    if hourly:
        screen.print(table([f"Time ({site.zone})", unit.symbol, "80% range"], rows))

    for day in summary.degree_days:
        heating, cooling, growing = (unit.difference(total) for total in (day.heating, day.cooling, day.growing))
        screen.print(f"Degree days on {day.date}: heating {heating:.1f}, cooling {cooling:.1f}, growing {growing:.1f}.")
    if site.origin:
        screen.print(f"History: {site.origin.description} ({site.origin.kind}). {site.origin.credit}".strip())
    for note in summary.notes:
        screen.print(note)
    if summary.held_out_rmse is not None:
        error = f"{unit.difference(summary.held_out_rmse):.1f} {unit.symbol}"
        screen.print(f"Model version {forecast.version[0]} erred by {error} (RMSE) on held-out days here.")
    if score:
        screen.print(f"{phrases.recent_record(score, unit)} See `tempcast verify`.")
