"""A table, given in pieces, as CSV or JSON, with times in UTC."""

from collections.abc import Iterable
from typing import TextIO

import numpy as np
import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(pieces: Iterable[pd.DataFrame], stream: TextIO) -> None:
    for number, piece in enumerate(pieces):
        frame = _with_text_times(piece)
        for name in frame.select_dtypes(include=["str", "object"]):
            # A spreadsheet would run such a cell. The apostrophe keeps it text.
            texts = (text for text in frame[name].unique() if isinstance(text, str))
            if risky := {text: f"'{text}" for text in texts if text.startswith(_FORMULA_STARTS)}:
                frame[name] = frame[name].replace(risky)
        for name in frame.select_dtypes(include="float"):
            # Spelling each distinct value once is several times quicker than pandas spelling every cell.
            codes, values = pd.factorize(frame[name])
            frame[name] = np.array([*map(str, values.to_numpy() + 0.0), ""], object)[codes]
        frame.to_csv(stream, index=False, header=number == 0, lineterminator="\n")


def write_json(pieces: Iterable[pd.DataFrame], stream: TextIO) -> None:
    """One array of records."""
    stream.write("[")
    for number, piece in enumerate(piece for piece in pieces if len(piece)):
        stream.write("," * bool(number) + _with_text_times(piece).to_json(orient="records", double_precision=6)[1:-1])
    stream.write("]\n")


def _with_text_times(frame: pd.DataFrame) -> pd.DataFrame:
    texts = {}
    for name in frame.select_dtypes(include="datetimetz"):
        codes, times = pd.factorize(frame[name])
        distinct = np.datetime_as_string(pd.DatetimeIndex(times).tz_convert(None).to_numpy(), "s", "UTC")
        texts[str(name)] = pd.Categorical.from_codes(codes, pd.Index(distinct))
    return frame.assign(**texts)
