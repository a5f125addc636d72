"""The index over many sites."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from tempcast.core.periods import HIGH, LOW
from tempcast.core.situation import Situation
from tempcast.core.units import Unit
from tempcast.reports.files import page_name
from tempcast.reports.html.rendering import template
from tempcast.results.overview import Overview
from tempcast.verification.tally import Figure


@dataclass(frozen=True)
class IndexRow:
    """A site's line in the index."""

    situation: Situation
    page: str
    mae: Figure | None
    provisional: bool
    drifting: bool
    uses_open_meteo: bool


def index_row(overview: Overview) -> IndexRow:
    verification = overview.verification
    card = next(iter(verification.main), None)
    return IndexRow(
        overview.situation,
        page_name(overview.site),
        mae=card.overall["mae"] if card else None,
        provisional=bool(card and card.provisional),
        drifting=bool(verification.drifts),
        uses_open_meteo=verification.uses_open_meteo,
    )


def render_index(rows: Iterable[IndexRow], unit: Unit) -> str:
    return template("index.html").render(rows=rows, unit=unit, periods=(LOW, HIGH), on_clock=datetime.fromtimestamp)
