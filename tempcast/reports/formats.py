"""A DataFrame as CSV or JSON, with times in UTC."""

from typing import TextIO

import numpy as np
import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(frame: pd.DataFrame, stream: TextIO, *, header: bool = True) -> None:
    frame = _with_text_times(frame)
    for name in frame.select_dtypes(include=["str", "object"]):
        # A spreadsheet would run such a cell. The apostrophe keeps it text.
        if risky := [text for text in frame[name].unique() if str(text).startswith(_FORMULA_STARTS)]:
            frame[name] = frame[name].replace({text: f"'{text}" for text in risky if isinstance(text, str)})
    frame.to_csv(stream, index=False, header=header, lineterminator="\n")


def write_json(frame: pd.DataFrame, stream: TextIO) -> None:
    stream.write(_with_text_times(frame).to_json(orient="records", double_precision=6) + "\n")


def _with_text_times(frame: pd.DataFrame) -> pd.DataFrame:
    texts = {}
    for name in frame.select_dtypes(include="datetimetz"):
        codes, times = pd.factorize(frame[name])
        distinct = np.datetime_as_string(pd.DatetimeIndex(times).tz_convert(None).to_numpy(), "s", "UTC")
        texts[str(name)] = pd.Categorical.from_codes(codes, pd.Index(distinct))
    return frame.assign(**texts)
