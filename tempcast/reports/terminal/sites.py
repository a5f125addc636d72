"""Sites for people to read, and the files that go by their names."""

from collections.abc import Iterator, Sequence

from rich.table import Table

from tempcast.archive.workspace import Workspace
from tempcast.core.clock import Hour, to_datetime
from tempcast.core.errors import TempcastError
from tempcast.core.site import Site
from tempcast.core.units import Unit
from tempcast.jobs import sites
from tempcast.jobs.daily.lock import between_runs
from tempcast.jobs.daily.models import daily_models
from tempcast.reports.data.site_json import json_name
from tempcast.reports.html.index import INDEX, page_name
from tempcast.reports.phrases import degrees
from tempcast.reports.terminal.console import table
from tempcast.reports.verdict import source_of_truth
from tempcast.settings import Settings
from tempcast.store import guidance


def rename(workspace: Workspace, name: str | None, new_name: str) -> Site:
    """Rename a site, and withdraw the files under its old name."""
    with between_runs(workspace):
        old = workspace.site(name)
        renamed = sites.rename(workspace, old.name, new_name)
        if renamed != old:
            _withdraw(old, workspace.settings)
    return renamed


def remove(workspace: Workspace, name: str | None) -> None:
    """Delete a site with all that is stored for it, and withdraw its files."""
    with between_runs(workspace):
        site = workspace.site(name)
        sites.remove(workspace, site.name)
        _withdraw(site, workspace.settings)


def sites_table(every: Sequence[Site], unit: Unit) -> Table:
    headers = [
        "site",
        "source",
        "zone",
        "models",
        "latitude",
        "longitude",
        f"frost {unit.symbol}",
        f"heat {unit.symbol}",
    ]
    rows = (
        [
            *(site.name, site.source or "none yet", site.zone, " ".join(site.models) or "default"),
            *(f"{angle:.4f}" for angle in (site.latitude, site.longitude)),
            *(degrees(value, unit) for value in (site.thresholds.frost, site.thresholds.heat)),
        ]
        for site in every
    )
    return table(headers, rows, text_columns=4)


def describe(workspace: Workspace, site: Site) -> str:
    return "\n  ".join([site.name, *_facts(workspace, site)])


def _facts(workspace: Workspace, site: Site) -> Iterator[str]:
    unit, limits = workspace.settings.unit, site.thresholds

    def temperature(celsius: float) -> str:
        return f"{degrees(celsius, unit)} {unit.symbol}"

    def period(span: tuple[Hour, Hour]) -> str:
        return " to ".join(f"{to_datetime(hour, site.clock):%Y-%m-%d %H:%M}" for hour in span)

    height = "" if site.elevation is None else f", {site.elevation:g} m"
    yield f"Place: {site.latitude:.7g}, {site.longitude:.7g}{height}, on the clock of {site.zone}"
    try:
        yield f"History: {period(workspace.span(site))}"
        yield source_of_truth(site)
    except TempcastError:
        yield "History: none yet"
    if covered := guidance.span(workspace.db, site):
        yield f"Guidance: {period(covered)}"
    yield (
        f"Alerts: from a {limits.alert_chance * 100:g}% chance of frost ({temperature(limits.frost)} or below) "
        f"or heat ({temperature(limits.heat)} or above)"
    )
    yield (
        f"Degree-day bases: heating {temperature(limits.heating_base)}, cooling {temperature(limits.cooling_base)}, "
        f"growing {temperature(limits.growing_base)}"
    )
    yield f"Daily models: {', '.join(daily_models(workspace, site))}{'' if site.models else ' (the default)'}"
    yield from (f"Watched: {pattern}" for pattern in site.watched)
    yield from (f"Watched for guidance: {pattern}" for pattern in site.watched_guidance)
    yield from (f"Excluded: {period(span)}" for span in site.excluded)


def _withdraw(site: Site, settings: Settings) -> None:
    """The index would link to a missing page, so it goes too, until the next `daily` or `report --all-sites`."""
    page, forecast, index = (settings.reports_folder / name for name in (page_name(site), json_name(site), INDEX))
    for path in (forecast, *((page, index) if page.exists() else ())):
        if path.resolve() != settings.db.resolve():
            path.unlink(missing_ok=True)
