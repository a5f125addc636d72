"""The reader: from a table of any layout to readings in UTC and our units."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tempcast.core.answers import Answers, Logger
from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.clock import HOUR
from tempcast.core.errors import TempcastError
from tempcast.core.site import Origin
from tempcast.sources.derived import dew_point, wind_components
from tempcast.sources.hourly import usual_step
from tempcast.sources.table import names, preamble, states, stations, times
from tempcast.sources.table.contents import could_be_temperatures
from tempcast.sources.table.layout import Table
from tempcast.sources.table.measures import POSSIBLE, Measure, measure, measure_if_clear
from tempcast.sources.table.metar import metar_temperatures
from tempcast.sources.table.questions import Question
from tempcast.sources.table.rain import read_rain
from tempcast.sources.table.rows import Rows, listed, load_rows
from tempcast.sources.table.time_columns import read_stamps
from tempcast.sources.table.understood import Understood
from tempcast.sources.table.units import Unit

OWN_THERMOMETER = Origin("thermometer", "imported readings")

_DAILY = 20 * HOUR


@dataclass(frozen=True)
class Readings:
    seconds: Ints
    columns: Mapping[str, Floats]  # by variable
    provisional: Mask
    place: tuple[float, float] | None
    origin: Origin | None  # None for the plain table, which may hold anything
    answers: Answers  # what settles the next table of this layout
    unit: Unit | None  # of the temperature
    unit_stated: bool  # by the file itself
    logger: Logger
    understood: Understood


def read_readings(table: Table, typed: Answers, remembered: Answers) -> Readings:
    rows = load_rows(table, typed, remembered)
    if rows.having("known_at"):
        raise TempcastError("it holds forecasts, as it has a column known_at. Import it with --guidance.")
    stamps, time_columns = read_stamps(rows)
    rows.used["time"] = " + ".join(repr(column.header) for column in time_columns)
    times.keep_readable(rows, "time", stamps)
    states.gather_entities(rows)
    stations.keep_one_station(rows)
    changes_only = states.holds_states(rows)
    if not changes_only:
        _refuse_daily(rows, timed=stamps.timed)
    place = stations.place_in_columns(rows) or preamble.stated_place(table.preamble)
    clock_used = times.move_to_utc(rows, "time", time_columns)
    if not len(rows):
        raise TempcastError("none of its times can be used. Give the logger's fixed offset as --tz.")
    if changes_only:
        states.fill_states(rows)
    times.drop_strays(rows)
    times.drop_future(rows)

    seconds = rows.cells["time"].to_numpy(np.int64)
    t2m = measure(rows, "t2m")
    columns = _variables(rows, seconds, t2m)
    if clashes := stations.count_clashes(seconds, columns["t2m"]):
        rows.notes.append(f"{clashes:,} times come again with another temperature. The later row was taken.")
    provisional = _provisional(rows)
    rows.drop(np.all([np.isnan(values) for values in columns.values()], axis=0), "without a reading")
    if np.isnan(columns["t2m"]).all():
        raise TempcastError("it has no temperature, only marks for missing values. Check that the export is complete.")
    if changes_only:
        seconds, columns = states.held_on_the_hours(seconds, columns)
        provisional = np.zeros(len(seconds), bool)
    if len(seconds) > 2 and (step := usual_step(seconds)) > 1.5 * HOUR:
        rows.notes.append(f"Readings are {step / HOUR:.0f} hours apart. Forecasts need hourly ones to do well.")
    plain = t2m is not None and (t2m.column.words == "t2m" or not table.names)
    return Readings(
        seconds,
        columns,
        provisional,
        place,
        origin=preamble.stated_origin(table.preamble) or (None if plain else OWN_THERMOMETER),
        answers=rows.answers,
        unit=t2m.unit if t2m else None,
        unit_stated=t2m is None or (t2m.stated and bool(table.names)),
        logger=preamble.stated_logger(table.preamble, table.names),
        understood=rows.understood(clock_used + (f"; dates are {stamps.order}" if stamps.order else "")),
    )


def _refuse_daily(rows: Rows, *, timed: bool) -> None:
    if not timed or (len(rows) > 3 and usual_step(rows.cells["time"].to_numpy(np.int64)) >= _DAILY):
        raise TempcastError(
            "its rows are a day or more apart, and hourly data is needed. Export hourly readings, "
            "or name a column that holds the time of day with --column hour=HEADER."
        )


def _variables(rows: Rows, seconds: Ints, t2m: Measure | None) -> dict[str, Floats]:
    if t2m is None:
        return _from_reports(rows)
    columns = {"t2m": t2m.values}
    for role in ("d2m", "sp", "u10", "v10"):
        if found := measure_if_clear(rows, role, t2m.unit if role == "d2m" else None):
            columns[role] = found.values
    if "d2m" not in columns and (humidity := measure_if_clear(rows, "humidity")):
        columns["d2m"] = dew_point(t2m.values, humidity.values)
    if "u10" not in columns and rows.having("wind", "direction"):
        columns |= _wind(rows)
    if (rain := read_rain(rows, seconds)) is not None:
        columns["tp"] = rain
    for source in rows.having("source"):
        modelled = rows[source].fillna("").str.contains(names.MODEL_OUTPUT).to_numpy()
        if source.words == f"{t2m.column.words} source" and modelled.any():
            columns = {variable: np.where(modelled, np.nan, values) for variable, values in columns.items()}
            rows.notes.append(f"{modelled.sum():,} rows are forecasts by {source.header!r}, and were left out.")
    return columns


def _from_reports(rows: Rows) -> dict[str, Floats]:
    for reports in rows.having("metar"):
        rows.used["t2m"] = rows.used["d2m"] = f"the text of {reports.header!r}"
        return metar_temperatures(rows[reports])
    unnamed = could_be_temperatures(rows.table, [column for column in rows.columns if not column.role])
    unnamed = [column for column in unnamed if not column.stated or column.stated.measures("t2m")]
    unnamed.sort(key=lambda column: (not column.stated, not column.says(names.WORDS["t2m"])))
    if empty := rows.having("t2m"):
        raise TempcastError(f"{empty[0].header!r} holds no numbers. Name another column with --column t2m=HEADER.")
    headers = listed([column.header for column in rows.columns])
    message = f"no column is clearly the air temperature. Name it with --column t2m=HEADER: {headers}."
    raise Question(message, *rows.choices("t2m", unnamed))


def _wind(rows: Rows) -> dict[str, Floats]:
    speed, direction = measure_if_clear(rows, "wind"), measure_if_clear(rows, "direction")
    if not (speed and direction):
        if speed and not rows.having("direction"):
            rows.notes.append("wind was left out: it needs a direction too. Name one with --column direction=HEADER.")
        elif direction and not rows.having("wind"):
            rows.notes.append("wind was left out: it needs a speed too. Name one with --column wind=HEADER.")
        rows.used = {role: text for role, text in rows.used.items() if role not in ("wind", "direction")}
        return {}
    speeds, degrees = (
        np.where(POSSIBLE[role].exclude(values), np.nan, values)
        for role, values in (("wind", speed.values), ("direction", direction.values))
    )
    return dict(zip(("u10", "v10"), wind_components(speeds, degrees), strict=True))


def _provisional(rows: Rows) -> Mask:
    for column in rows.having("provisional"):
        yes = [cell for cell in rows[column].dropna().unique() if cell.strip().lower() in ("true", "1", "1.0", "yes")]
        return rows[column].isin(yes).to_numpy()
    return np.zeros(len(rows), bool)
