"""Data on stdout or in a file."""

import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

lazy import pandas as pd

from tempcast.cli.options import Format
from tempcast.core.site import Site
from tempcast.core.units import Unit
from tempcast.reports.data.formats import write_csv, write_json
from tempcast.reports.files import replacing
lazy from tempcast.reports.terminal.console import console
lazy from tempcast.reports.terminal.frames import show_frame


def write_data(table: pd.DataFrame | Iterable[pd.DataFrame], format: Format, out: Path | None = None) -> None:
    """Write a table, whole or in pieces, as CSV or JSON."""
    with destination(out) as stream:
        (write_json if format is Format.json else write_csv)(
            [table] if isinstance(table, pd.DataFrame) else table, stream
        )


def show_data(frame: pd.DataFrame, format: Format, unit: Unit, sites: Sequence[Site] = ()) -> None:
    """Print a table in any of the three formats."""
    if format is Format.table:
        show_frame(console(), frame, unit, {site.name: site.clock for site in sites})
    else:
        write_data(frame, format)


@contextmanager
def destination(out: Path | None) -> Iterator[TextIO]:
    """Data is UTF-8 whatever the locale."""
    if out:
        with replacing(out) as stream:
            yield stream
    else:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        yield sys.stdout
