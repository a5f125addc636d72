"""A chart of temperatures hour by hour, on the site's clock."""

from collections.abc import Mapping, Sequence

from tempcast.core.clock import DAY, to_datetime
from tempcast.core.site import Site
from tempcast.core.units import Unit
from tempcast.reports.html.chart import Chart, Layer, Numbers
from tempcast.reports.html.parts import short_date

RANGE = Layer("band", ["q10", "q90"], "80% range")

_MOST_LABELS = 8  # that fit side by side on the narrowest phone


def hourly_chart(
    name: str,
    title: str,
    data: Mapping[str, Numbers],
    layers: Sequence[Layer],
    site: Site,
    thresholds: Mapping[str, float],
    unit: Unit,
) -> Chart:
    """The data's first column is `valid`. A day's name marks its midnight, or its noon where no hours are marked."""
    times = {hour: to_datetime(hour, site.clock) for hour in data["valid"].tolist()}
    every = next((step for step in (1, 3, 6, 12) if len(times) <= _MOST_LABELS * step), DAY)
    marks = {
        hour: f"{time:%H}" if time.hour % DAY and every < DAY else f"{time:%a}"
        for hour, time in times.items()
        if time.hour % every == (DAY // 2 if every == DAY else 0)
    }
    first, last = times[min(times)], times[max(times)]
    period = f"{short_date(first)} to {short_date(last)} {last.year}{', marked at noon' * (every == DAY)}"
    return Chart(
        name,
        f"{title} ({unit.symbol})",
        data,
        layers,
        marks,
        x_title=period,
        shown=unit.temperature,
        y_suffix="°",
        step=1,
        rules=threshold_rules(thresholds, unit),
    )


def threshold_rules(thresholds: Mapping[str, float], unit: Unit) -> list[tuple[float, str, str]]:
    return [(level, f"{event} {round(unit.temperature(level), 1):zg}°", event) for event, level in thresholds.items()]
