"""The index over many sites."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from tempcast.core.site import Thresholds
from tempcast.core.summary import Peak
from tempcast.core.units import Unit
from tempcast.reports.files import page_name
from tempcast.reports.html.rendering import template
from tempcast.results.overview import Overview
from tempcast.verification.tally import Figure


@dataclass(frozen=True)
class IndexRow:
    """A site's line in the index."""

    name: str
    thresholds: Thresholds
    page: str
    made: datetime | None  # on the site's clock
    peaks: dict[str, Peak]  # the next low and the next high
    mae: Figure | None
    provisional: bool
    drifting: bool
    uses_open_meteo: bool


def index_row(overview: Overview) -> IndexRow:
    site, latest, verification = overview.site, overview.latest, overview.verification
    card = next(iter(verification.main), None)
    return IndexRow(
        site.name,
        site.thresholds,
        page_name(site),
        made=datetime.fromtimestamp(latest.made_at, site.clock) if latest else None,
        peaks={peak.kind: peak for peak in reversed(latest.summary.peaks)} if latest else {},
        mae=card.overall["mae"] if card else None,
        provisional=bool(card and card.truth.provisional),
        drifting=bool(verification.drifts),
        uses_open_meteo=verification.uses_open_meteo,
    )


def render_index(rows: Iterable[IndexRow], unit: Unit) -> str:
    return template("index.html").render(rows=rows, unit=unit)
