"""Tables of states, as home automation keeps them: a row for each change, and an entity for each quantity."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from tempcast.core.answers import Answers
from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import HOUR
from tempcast.sources.table import names
from tempcast.sources.table.labels import Column, describe
from tempcast.sources.table.questions import Question
from tempcast.sources.table.rows import Rows, listed
from tempcast.sources.table.text import fold

_COMPANIONS = ("humidity", "d2m", "sp")
_MODEL = re.compile(r"temp[a-z]*_(and_)?hum[a-z]*_(?=.*(temp|hum))")  # as in temperature_humidity_sensor_temperature


def holds_states(rows: Rows) -> bool:
    return any(column.says(names.CHANGED) for column in rows.having("time"))


def gather_entities(rows: Rows) -> None:
    """Keep one thermometer's rows, and give the other quantities of its device a column each."""
    entity = next((column for column in rows.having("station") if column.says(names.ENTITY)), None)
    state = next((column for column in rows.having("t2m") if column.words == names.STATE), None)
    if not (entity and state):
        return
    ids, values = rows[entity].str.strip(), rows[state].astype(object).fillna("unknown")
    described = {name: describe(0, _MODEL.sub("", name.rpartition(".")[2])) for name in ids.dropna().unique()}
    if (chosen := _thermometer(rows.answers.station, described)) is None:
        return
    kept = ids == chosen
    rows.cells[state.position] = values.where(kept)
    rows.columns[state.position] = replace(state, stated=state.stated or described[chosen].stated)
    for role in _COMPANIONS:
        for name, column in described.items():
            if column.role == role and _device(column) == _device(described[chosen]):
                position = len(rows.columns) + 1  # the one before stands for cells past the header
                rows.cells[position] = values.where(ids == name)
                rows.columns.append(replace(column, position=position, header=name))
                kept |= ids == name
    rows.drop(~kept.to_numpy(), "of other entities")
    rows.cells[entity.position] = chosen


def fill_states(rows: Rows) -> None:
    """Put the rows in order, each with the state of every quantity at its time."""
    rows.cells = rows.cells.sort_values("time", kind="stable").ffill()
    rows.drop(rows.cells["time"].duplicated(keep="last").to_numpy(), "merged with a row of the same time")


def held_on_the_hours(seconds: Ints, columns: Mapping[str, Floats]) -> tuple[Ints, dict[str, Floats]]:
    """Add a reading for each hour between the rows. A state holds until the next row, and a gap does too."""
    instants = np.union1d(seconds, np.arange(-(-seconds[0] // HOUR) * HOUR, seconds[-1], HOUR))
    rows = np.searchsorted(seconds, instants, side="right") - 1
    return instants, {variable: values[rows] for variable, values in columns.items() if variable != "tp"}


def _thermometer(wanted: str | None, described: Mapping[str, Column]) -> str | None:
    """None where the names do not tell, which leaves the entities to be chosen from like stations."""
    if wanted:
        return next((name for name in described if fold(name) == fold(wanted)), None)
    found = [name for name, column in described.items() if column.role == "t2m"]
    if len(found) > 1:
        choices = (Answers(station=name) for name in sorted(found, key=lambda name: -described[name].rank))
        raise Question(
            f"it holds {len(found)} thermometers: {listed(found)}. Choose one with --station NAME.", *choices
        )
    return found[0] if found else None


def _device(entity: Column) -> list[str]:
    """The words of an entity's name without those for its quantity."""
    quantity = rf"\b({names.WORDS.get(entity.role or '', 'air')}|air|rel(ative)?)\b"
    return re.sub(quantity, " ", entity.words).split()
