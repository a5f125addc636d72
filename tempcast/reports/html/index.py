"""The index over many sites."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from tempcast.core.site import Site
from tempcast.core.summary import Peak
from tempcast.core.units import Unit
from tempcast.jobs.overview import Overview
from tempcast.reports.html.rendering import template
from tempcast.verification.tally import Figure

INDEX = "index.html"


@dataclass(frozen=True)
class IndexRow:
    """A site's line in the index."""

    name: str
    page: str
    made: datetime | None  # on the site's clock
    peaks: dict[str, Peak]  # the next low and the next high
    alert_chance: float
    mae: Figure | None
    provisional: bool
    drifting: bool
    uses_open_meteo: bool


def page_name(site: Site) -> str:
    """No site's name holds a tilde, so a site named like the index clashes neither with it nor with another."""
    name = f"{site.name}.html"
    return f"{site.name}~site.html" if name.lower() == INDEX else name


def index_row(overview: Overview) -> IndexRow:
    site, latest, verification = overview.site, overview.latest, overview.verification
    card = next(iter(verification.main), None)
    return IndexRow(
        site.name,
        page_name(site),
        made=latest.made if latest else None,
        peaks={peak.kind: peak for peak in reversed(latest.summary.peaks)} if latest else {},
        alert_chance=site.thresholds.alert_chance,
        mae=card.overall["mae"] if card else None,
        provisional=bool(card and card.truth.provisional),
        drifting=bool(verification.drifts),
        uses_open_meteo=verification.uses_open_meteo,
    )


def render_index(summaries: Iterable[IndexRow], unit: Unit) -> Iterator[str]:
    """The page in pieces, which take up one summary at a time."""
    return template(INDEX).generate(summaries=summaries, unit=unit)
