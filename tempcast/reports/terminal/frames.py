"""A DataFrame as a terminal table, on the site's clock and in the reader's unit."""

from collections.abc import Mapping
from datetime import UTC, tzinfo
from typing import Any

import pandas as pd
from rich.console import Console

from tempcast.core.forecast import QUANTILE_NAMES
from tempcast.core.units import Unit
from tempcast.reports.phrases import degrees, percent
from tempcast.reports.terminal.console import table

_TEMPERATURES = {"t2m", "d2m", "wet_bulb", "observed", "threshold", *QUANTILE_NAMES}
_DIFFERENCES = {"rmse", "persistence_rmse"}
_MOST_ROWS = 2000


def show_frame(screen: Console, frame: pd.DataFrame, unit: Unit, clocks: Mapping[str, tzinfo]) -> None:
    """`clocks` is by site name. Columns with nothing in them are left out."""
    shown = frame.head(_MOST_ROWS)
    shown = shown.loc[:, (shown != "").any() | shown.empty]
    only = next(iter(clocks.values()), UTC)
    rows = (
        [_cell(str(name), value, unit, clocks.get(row.get("site", ""), only)) for name, value in row.items()]
        for row in shown.to_dict("records")
    )
    headers = [f"{name} {unit.symbol}" if name in _DIFFERENCES | {"t2m"} else name for name in shown.columns]
    numeric = [pd.api.types.is_numeric_dtype(dtype) for dtype in shown.dtypes]
    screen.print(table(headers, rows, text_columns=[*numeric, True].index(True)))
    if len(frame) > _MOST_ROWS:
        screen.print(f"... and {len(frame) - _MOST_ROWS:,} more rows. Use --format csv for all of them.")


def _cell(name: str, value: Any, unit: Unit, clock: tzinfo) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, pd.Timestamp):
        return f"{value.astimezone(clock):%Y-%m-%d %H:%M}"
    if name in _TEMPERATURES:
        return degrees(value, unit)
    if name in _DIFFERENCES:
        return f"{unit.difference(value):.2f}"
    if name in ("chance", "chance_below"):
        return percent(value)
    return f"{value:g}" if isinstance(value, float) else str(value)
