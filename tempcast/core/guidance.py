"""The output of numerical weather models, each value with the instant it became known."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from tempcast.core.arrays import Floats, Ints, Mask, known_mean
from tempcast.core.clock import EARLIEST, HOUR, Instant

FIELDS = ("t2m", "d2m", "wind", "cloud", "direction")  # °C, °C, m/s, %, degrees that the wind comes from
GUIDANCE_INPUTS = tuple(f"guidance_{field}" for field in FIELDS)  # their names beside a site's own variables

_INSTANTS = 2**34  # more than the seconds from 1900 to 2200, so that (valid, known_at) packs into one sortable integer


@dataclass(frozen=True)
class Outlook:
    """The newest guidance that each case may use. Arrays are (cases, leads, models), NaN where there is none."""

    models: tuple[str, ...]
    t2m: Floats
    d2m: Floats
    wind: Floats
    cloud: Floats
    direction: Floats
    age: Floats  # hours from when the value became known to the hour it is valid for

    @property
    def mean(self) -> Floats:
        """The plain mean temperature over the models, (cases, leads)."""
        return known_mean(self.t2m, axis=2)


@dataclass(frozen=True)
class Guidance:
    """Rows in any order. Each has a temperature; its other fields may be NaN."""

    models: tuple[str, ...]
    model: Ints  # (rows,) positions in `models`
    known_at: Ints  # (rows,) instants
    valid: Ints  # (rows,) hours
    values: Floats  # (rows, fields)
    aside: Ints | None = None  # (rows, 2) a doubtful row is passed over from the first hour until before the second

    @classmethod
    def none(cls) -> Self:
        nothing = np.empty(0, np.int64)
        return cls((), nothing, nothing, nothing, np.empty((0, len(FIELDS))))

    def __len__(self) -> int:
        return len(self.valid)

    def where(self, keep: Mask) -> Self:
        used, model = np.unique(self.model[keep], return_inverse=True)
        models = tuple(self.models[position] for position in used)
        aside = None if self.aside is None else self.aside[keep]
        return type(self)(models, model, self.known_at[keep], self.valid[keep], self.values[keep], aside)

    def known_by(self, cutoff: Instant) -> Self:
        known = self.known_at <= cutoff
        return self if known.all() else self.where(known)

    def outlook(self, valid: Ints, cutoff: Ints) -> Outlook:
        """For hours (cases, leads), each model's newest value known by that case's cut-off."""
        wanted = _key(valid, cutoff[:, None])
        found = np.empty((len(FIELDS) + 1, len(self.models), *valid.shape), np.float32)
        for position, (keys, table) in enumerate(self._tables):
            rows = np.searchsorted(keys, wanted, side="right") - 1
            rows[keys[rows] // _INSTANTS != valid] = 0
            if self.aside is not None:
                _pass_over(rows, keys, self.aside[self.rows_of[position]], cutoff)
            found[:, position] = table.take(rows, axis=1)
        return Outlook(self.models, *np.moveaxis(found, 1, -1))

    def latest(self, hours: Ints) -> Outlook:
        """What was last said of each hour, by that hour: (hours, 1, models)."""
        return self.outlook(hours[:, None], hours * HOUR)

    @cached_property
    def rows_of(self) -> list[Ints]:
        """Each model's rows, in order of valid hour and then of arrival."""
        order = np.argsort(_key(self.valid, self.known_at), kind="stable")
        model = self.model[order]
        return [order[model == position] for position in range(len(self.models))]

    @cached_property
    def _tables(self) -> list[tuple[Ints, Floats]]:
        """For each model, its sorted keys and their (fields and age, rows), led by a row that stands for "none"."""
        keys = _key(self.valid, self.known_at)
        tables: list[tuple[Ints, Floats]] = []
        for rows in self.rows_of:
            table = np.full((len(FIELDS) + 1, len(rows) + 1), np.nan, np.float32)
            table[:-1, 1:] = self.values.take(rows, axis=0).T
            table[-1, 1:] = self.valid[rows] - self.known_at[rows] / HOUR
            tables.append((np.append(np.iinfo(np.int64).min, keys[rows]), table))
        return tables


def _pass_over(rows: Ints, keys: Ints, aside: Ints, cutoff: Ints) -> None:
    """Move each of one model's rows that is set aside at its cut-off to the value before it for the same hour."""
    first, until = np.pad(aside, ((1, 0), (0, 0))).T
    hour = -(-cutoff // HOUR)
    case, lead = np.nonzero((first < until)[rows])
    while len(case):
        at = rows[case, lead]
        doubted = (first[at] <= hour[case]) & (hour[case] < until[at])
        case, lead, at = case[doubted], lead[doubted], at[doubted]
        rows[case, lead] = np.where(keys[at - 1] // _INSTANTS == keys[at] // _INSTANTS, at - 1, 0)


def _key(valid: Ints, known_at: Ints) -> Ints:
    key: Ints = valid.astype(np.int64) * _INSTANTS + (known_at - EARLIEST * HOUR)
    return key
