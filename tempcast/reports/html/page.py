"""One site's page."""

from datetime import datetime
from functools import partial

from tempcast.core.clock import to_datetime
from tempcast.core.units import Unit
from tempcast.reports.html import data_charts, forecast_charts
from tempcast.reports.html.rendering import template
from tempcast.reports.score_tables import KEY, Tables
from tempcast.results.overview import Overview


def render_page(overview: Overview, unit: Unit) -> str:
    return template("site.html").render(
        overview=overview,
        site=overview.site,
        verification=overview.verification,
        situation=overview.situation,
        unit=unit,
        on_clock=partial(datetime.fromtimestamp, tz=overview.site.clock),
        local=partial(to_datetime, zone=overview.site.clock),
        forecast_charts=forecast_charts,
        data_charts=data_charts,
        tables=partial(Tables, unit=unit),
        key=KEY,
    )
