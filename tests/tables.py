"""Small tables written in a test, read by the product's reader."""

from pathlib import Path

import pandas as pd

from tempcast.core.answers import Answers
from tempcast.sources.table.opening import open_tables
from tempcast.sources.table.readings import read_readings


def write(content, name="table.csv"):
    """Into the test's own working folder."""
    path = Path(name)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read_all(content, sheet=None, **answers):
    tables = open_tables(write(content), [sheet] if sheet else [])
    return [read_readings(table, Answers(**answers), Answers()) for table in tables]


def read(content, **answers):
    (readings,) = read_all(content, **answers)
    return readings


def times(start, count, step="1h", format="%Y-%m-%dT%H:%M:%SZ"):
    return list(pd.date_range(start, periods=count, freq=step).strftime(format))


def table(header, *columns):
    return "\n".join([header, *(",".join(map(str, row)) for row in zip(*columns, strict=True))]) + "\n"
