"""A table, given in pieces, as CSV or JSON with times in UTC."""

import csv
from collections.abc import Iterable, Iterator
from typing import TextIO

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_ROWS_AT_ONCE = 40_000


def write_csv(pieces: Iterable[pd.DataFrame], stream: TextIO) -> None:
    writer = csv.writer(stream, lineterminator="\n")
    for number, frame in enumerate(_evened(pieces)):
        if number == 0:
            writer.writerow(frame.columns)
        writer.writerows(zip(*(_spelled(column).tolist() for _, column in frame.items()), strict=True))


def write_json(pieces: Iterable[pd.DataFrame], stream: TextIO) -> None:
    """One array of records."""
    stream.write("[")
    for number, frame in enumerate(frame for frame in _evened(pieces) if len(frame)):
        times = {str(name): _spelled(frame[name], None) for name in frame.select_dtypes(include="datetimetz")}
        stream.write("," * bool(number) + frame.assign(**times).to_json(orient="records", double_precision=6)[1:-1])
    stream.write("]\n")


def _evened(pieces: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Small pieces joined and large ones cut, since each costs a fixed time and its text must fit in memory."""
    held: list[pd.DataFrame] = []
    for piece in pieces:
        for start in range(0, max(1, len(piece)), _ROWS_AT_ONCE):
            held.append(piece[start : start + _ROWS_AT_ONCE])
            if sum(map(len, held)) >= _ROWS_AT_ONCE or len(held) > 200:
                yield pd.concat(held)
                held = []
    if held:
        yield pd.concat(held)


def _spelled(column: pd.Series, missing: str | None = "") -> NDArray[np.object_]:
    """Spelling each distinct value once is several times quicker than pandas spelling every cell."""
    codes, distinct = pd.factorize(column)
    if isinstance(distinct, pd.DatetimeIndex):
        texts = np.datetime_as_string(distinct.tz_convert(None).to_numpy(), "s", "UTC").tolist()
    elif distinct.dtype.kind == "f":
        texts = list(map(str, (distinct.to_numpy() + 0.0).tolist()))  # adding 0.0 turns -0.0 into 0.0
    else:
        texts = list(map(_inert, distinct.tolist()))
    return np.array([*texts, missing], object).take(codes)


def _inert(value: object) -> str:
    """A spreadsheet would run text that starts like a formula. An apostrophe keeps it text."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else str(value)
