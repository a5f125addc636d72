"""Data on stdout or in a file."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import pandas as pd

from tempcast.cli.options import Format
from tempcast.reports.files import replacing
from tempcast.reports.formats import write_csv, write_json


def write_data(frame: pd.DataFrame, format: Format, out: Path | None = None) -> None:
    """Write CSV or JSON."""
    with destination(out) as stream:
        (write_json if format is Format.json else write_csv)(frame, stream)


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
