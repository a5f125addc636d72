"""Sites for people to read."""

from collections.abc import Iterator, Sequence

from rich.table import Table

from tempcast.core.clock import Hour, to_datetime
from tempcast.core.crops import STAGES
from tempcast.core.site import Site
from tempcast.core.units import Unit
from tempcast.reports.phrases import degrees
from tempcast.reports.terminal.console import table
from tempcast.reports.verdict import source_of_truth
from tempcast.results.site import SiteDetails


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
        "crop",
    ]
    rows = (
        [
            *(site.name, site.source or "none yet", site.zone, " ".join(site.models) or "default"),
            *(f"{angle:.4f}" for angle in (site.latitude, site.longitude)),
            *(
                "off" if each in site.muted else degrees(getattr(site.thresholds, each), unit)
                for each in ("frost", "heat")
            ),
            f"{site.crop}, {site.stage}" if site.crop else "",
        ]
        for site in every
    )
    shown = slice(None if any(site.crop for site in every) else -1)
    return table(headers[shown], (row[shown] for row in rows), text_columns=4)


def crops_table(unit: Unit) -> Table:
    rows = (
        [buds.crop, buds.name, degrees(buds.kill_10, unit), degrees(buds.kill_90, unit)]
        for stages in STAGES.values()
        for buds in stages.values()
    )
    return table(["crop", "stage", f"10% of buds die, {unit.symbol}", f"90%, {unit.symbol}"], rows, text_columns=2)


def describe(details: SiteDetails, unit: Unit) -> str:
    return "\n  ".join([details.site.name, *_facts(details, unit)])


def _facts(details: SiteDetails, unit: Unit) -> Iterator[str]:
    site, limits = details.site, details.site.thresholds

    def temperature(celsius: float) -> str:
        return f"{degrees(celsius, unit)} {unit.symbol}"

    def period(span: tuple[Hour, Hour]) -> str:
        return " to ".join(f"{to_datetime(hour, site.clock):%Y-%m-%d %H:%M}" for hour in span)

    height = "" if site.elevation is None else f", {site.elevation:g} m"
    yield f"Place: {site.latitude:.7g}, {site.longitude:.7g}{height}, on the clock of {site.zone}"
    yield f"History: {period(details.history) if details.history else 'none yet'}"
    if details.history:
        yield source_of_truth(site)
    if details.guidance:
        yield f"Guidance: {period(details.guidance)}"
    if buds := site.buds:
        kills = f"{temperature(buds.kill_10)} kills 10% of the buds, and {temperature(buds.kill_90)} kills 90%"
        yield f"Crop: {buds.crop} at {buds.name}; {kills}"
    events = {"frost": f"{temperature(limits.frost)} or below", "heat": f"{temperature(limits.heat)} or above"}
    watched = " or ".join(f"{event} ({limit})" for event, limit in events.items() if event not in site.muted)
    yield f"Alerts: from a {limits.alert_chance * 100:g}% chance of {watched}" if watched else "Alerts: off"
    yield f"Horizon: {site.horizon} hours"
    yield (
        f"Degree-day bases: heating {temperature(limits.heating_base)}, cooling {temperature(limits.cooling_base)}, "
        f"growing {temperature(limits.growing_base)}"
    )
    yield f"Daily models: {', '.join(details.models)}{'' if site.models else ' (the default)'}"
    yield from (f"Watched: {pattern}" for pattern in site.watched)
    yield from (f"Watched for guidance: {pattern}" for pattern in site.watched_guidance)
    if details.rivals:
        yield f"Rivals: {', '.join(details.rivals)}"
    yield from (f"Watched for {name}: {pattern}" for name, watched in details.rivals.items() for pattern in watched)
    yield from (f"Excluded: {period(span)}" for span in site.excluded)
