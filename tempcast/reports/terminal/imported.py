"""What an import understood and stored."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from tempcast.core.clock import to_datetime
from tempcast.core.quality import Flag
from tempcast.results.imported import Imported, Undone
from tempcast.sources.table.understood import Understood

_FLAGS = {Flag.IMPOSSIBLE: "impossible", Flag.SPIKE: "in a spike", Flag.STUCK: "stuck"}


def describe_import(imported: Imported) -> str:
    lines = []
    for file, understood in imported.tables:
        lines += [file, *_indented(_table_facts(understood))]
    site = imported.site
    lines += [f"{site.name} ({site.latitude:g}, {site.longitude:g})", *_indented(_site_facts(imported))]
    lines += _indented([("undo", imported.undo)] if imported.undo else [])
    lines += ["This was a dry run: nothing was stored."] * imported.dry_run
    # A header is the file's text, and must not steer the terminal.
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines)


def describe_undo(undone: Undone) -> str:
    when = datetime.fromtimestamp(undone.imported_at, undone.site.clock)
    effect = f"{undone.restored:,} hours have their old values again, and {undone.removed:,} that it added are gone"
    if undone.forecast_rows:
        effect = f"{undone.forecast_rows:,} rows of forecasts are as they were before"
    return f"{undone.site.name}: undid the import of {', '.join(undone.files)} from {when:%Y-%m-%d %H:%M}. {effect}."


def _indented(facts: Iterable[tuple[str, str]]) -> list[str]:
    return [f"  {name:<10} {text}" for name, text in facts]


def _table_facts(understood: Understood) -> Iterator[tuple[str, str]]:
    yield from understood.columns.items()
    yield "clock", understood.clock
    dropped = ", ".join(f"{count:,} {reason}" for reason, count in understood.dropped.items())
    yield "rows", f"{understood.kept:,} of {understood.rows:,} kept" + (dropped and f"; dropped {dropped}")


def _site_facts(imported: Imported) -> Iterator[tuple[str, str]]:
    site = imported.site
    first, last = (f"{to_datetime(hour, site.clock):%Y-%m-%d %H:%M}" for hour in imported.span)
    yield "period", f"{first} to {last} ({site.zone})"
    if imported.guidance or imported.rival:
        rows = f"{len(imported.hours):,} rows, {imported.added:,} of them new or changed"
        yield ("rival", f"{imported.rival}: {rows}") if imported.rival else ("guidance", rows)
        return
    if site.origin:
        away = f", {site.origin.distance_km:g} km away" if site.origin.distance_km is not None else ""
        yield "source", f"{site.origin.description} ({site.origin.kind}{away})"
        if site.origin.credit:
            yield "credit", site.origin.credit
    yield "variables", ", ".join(imported.variables)
    yield "hours", f"{len(imported.hours):,} read: {imported.added:,} added, {imported.replaced:,} replaced"
    if imported.flagged:
        counts = (f"{count:,} {variable} {_FLAGS[flag]}" for (variable, flag), count in imported.flagged.items())
        yield "flagged", f"{', '.join(counts)} (stored, but not used)"
