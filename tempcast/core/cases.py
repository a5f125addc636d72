"""The cutter: all that a model may see for each issue time, and nothing later."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tempcast.core.arrays import Floats, Ints, Mask, carry_forward
from tempcast.core.clock import EARLIEST, HOUR, Hour, Instant
from tempcast.core.doubts.doubt import Doubt
from tempcast.core.guidance import Guidance, Outlook
from tempcast.core.history import VARIABLES
from tempcast.core.prediction import Prediction
from tempcast.core.record import Record

LONGEST_FILL = 3  # hours that an input is carried over a gap
LONGEST_HORIZON = 168


@dataclass(frozen=True)
class _Inputs:
    """Series of (variables, hours), padded so that every window lies inside them."""

    fresh: Floats  # each value as it was known at its own hour
    settled: Floats  # each value as it was known an hour later, when a spike shows and a late reading is in
    miss: Floats  # (hours,) the fresh temperature less what the guidance expected

    @cached_property
    def running_sums(self) -> tuple[Floats, Ints]:
        padded = np.pad(self.settled, ((0, 0), (1, 0)), constant_values=np.nan)
        return np.nancumsum(padded, axis=1, dtype=np.float64), np.cumsum(~np.isnan(padded), axis=1)


@dataclass(frozen=True)
class Cases:
    """A batch of issue times. Missing inputs are NaN, and a model must give a finite forecast regardless."""

    issued: Ints  # (cases,) hours
    horizon: int
    window: int
    latitude: float
    longitude: float
    _inputs: _Inputs
    _origin: Ints  # (cases,) the hour that the start of the inputs stands for
    _guidance: Guidance
    _cutoff: Ints  # (cases,) the last instant whose guidance may be used
    _hidden: Ints  # (cases,) how many of the newest hours are withheld
    members: Mapping[str, Prediction] = field(default_factory=dict)  # for a blend: its members' forecasts

    def __len__(self) -> int:
        return len(self.issued)

    def __getitem__(self, rows: Ints | Mask | slice) -> Self:
        members = {name: prediction[rows] for name, prediction in self.members.items()}
        issued, origin, cutoff, hidden = (
            each[rows] for each in (self.issued, self._origin, self._cutoff, self._hidden)
        )
        return replace(self, issued=issued, _origin=origin, _cutoff=cutoff, _hidden=hidden, members=members)

    def batches(self, size: int) -> Iterator[Self]:
        return (self[start : start + size] for start in range(0, len(self), size))

    @property
    def leads(self) -> Ints:
        return np.arange(1, self.horizon + 1)

    @property
    def valid(self) -> Ints:
        """The hours to forecast, (cases, horizon)."""
        return self.issued[:, None] + self.leads

    @property
    def variables(self) -> tuple[str, ...]:
        """The variables that at least half as many cases have as have a temperature."""
        counts = {variable: int((~np.isnan(self.past(variable, 1))).sum()) for variable in VARIABLES}
        return tuple(variable for variable, count in counts.items() if 2 * count >= max(1, counts["t2m"]))

    @property
    def has_guidance(self) -> Mask:
        """Which cases have guidance for some of their first day."""
        return np.asarray(np.isfinite(self.guidance(np.array([1, 12, 24])).t2m).any(axis=(1, 2)))

    @property
    def disagreement(self) -> Floats:
        """How far the newest reading lies above what the guidance expected, and 0 without either: (cases,)."""
        both = (self._hidden == 0) & (self._cutoff > EARLIEST * HOUR)
        return np.where(both, np.nan_to_num(self._inputs.miss[self.issued - self._origin]), 0)

    def past_hours(self, hours: int) -> Ints:
        """The times of `past`, (cases, hours)."""
        return self.issued[:, None] + np.arange(1 - hours, 1)

    def past(self, variable: str, hours: int) -> Floats:
        """The last hours of a variable up to and including the issue hour, oldest first: (cases, hours)."""
        self._check_reach(hours)
        column, rows = VARIABLES.index(variable), self.issued - self._origin
        values: Floats = sliding_window_view(self._inputs.settled[column], hours)[rows - hours + 1]
        values[:, -1] = self._inputs.fresh[column, rows]
        if self._hidden.any():
            values[np.arange(hours)[::-1] < self._hidden[:, None]] = np.nan
        return values

    def past_mean(self, variable: str, hours: int, before: int = 0) -> Floats:
        """The mean over `hours` hours that end `before` + 1 hours before the issue hour: (cases,)."""
        self._check_reach(hours + before + 1)
        totals, counts = (sums[VARIABLES.index(variable)] for sums in self._inputs.running_sums)
        rows = self.issued - self._origin
        first = rows - before - hours
        last = np.maximum(first, np.minimum(rows - before, rows + 1 - self._hidden))
        with np.errstate(invalid="ignore"):
            mean: Floats = (totals[last] - totals[first]) / (counts[last] - counts[first])
        return mean.astype(np.float32)

    def guidance(self, leads: Ints | None = None, *, earlier: int = 0) -> Outlook:
        """The guidance known by each case's cut-off, or that many hours earlier.

        Leads may reach back through the window, to compare with readings, and up to a day past the horizon.
        """
        valid = self.issued[:, None] + (self.leads if leads is None else leads)
        return self._guidance.outlook(valid, np.maximum(self._cutoff - max(0, earlier) * HOUR, EARLIEST * HOUR))

    def without_readings(self, hours: Ints | int) -> Self:
        """The same cases as if the newest hours had not arrived."""
        return replace(self, _hidden=np.maximum(self._hidden, hours))

    def without_guidance(self, rows: Mask | bool = True) -> Self:
        return replace(self, _cutoff=np.where(rows, EARLIEST * HOUR, self._cutoff))

    def earlier(self, hours: Ints) -> tuple[Self, Ints]:
        """Each case as if issued so many hours before, with the guidance of that time and what is left of its window.

        Cases that come out the same are given once. The second result is each case's position among them.
        """
        issued = self.issued - hours
        cutoff, hidden = np.minimum(self._cutoff, issued * HOUR), np.maximum(self._hidden - hours, 0)
        moved = replace(self, issued=issued, window=self.window - hours.max(), _cutoff=cutoff, _hidden=hidden)
        identity = np.column_stack([issued, self._origin, cutoff, hidden])
        _, distinct, positions = np.unique(identity, axis=0, return_index=True, return_inverse=True)
        return moved[distinct], positions

    def with_members(self, members: Mapping[str, Prediction]) -> Self:
        return replace(self, members=members)

    def _check_reach(self, hours: int) -> None:
        if hours > self.window:
            raise ValueError(f"{hours} hours of history were read, but needs.window is {self.window}")


def cut(record: Record, issued: Ints, horizon: int, window: int, made_at: Instant | None = None) -> Cases:
    """Cut the cases for these issue hours. Guidance counts up to `made_at` if given, else up to the issue hour."""
    cutoff = issued * HOUR if made_at is None else np.full(len(issued), made_at)
    judged_at = -(-cutoff // HOUR)
    # A new doubt also takes back readings that earlier cases have used, so cases share a series only between doubts.
    turns = sorted(
        hour for doubt in record.verdict.doubts if not doubt.model for hour in (doubt.noticed, doubt.cleared)
    )
    period = np.searchsorted(turns, judged_at, side="right")
    origin, parts = np.empty_like(issued), list[Floats]()
    for rows in (period == each for each in np.unique(period)):
        first, last = int(issued[rows].min()) - window - LONGEST_FILL, int(issued[rows].max())
        origin[rows] = first - sum(part.shape[1] for part in parts)
        parts.append(_series(record, first, last, record.set_aside(int(judged_at[rows][0]))))
    series = np.ascontiguousarray(np.concatenate(parts, axis=1), np.float32)
    inputs = _Inputs(series[: len(VARIABLES)], series[len(VARIABLES) : -1], series[-1])
    place = record.site.latitude, record.site.longitude
    hidden = np.zeros_like(issued)
    return Cases(issued, horizon, window, *place, inputs, origin, record.verdict.guidance, cutoff, hidden)


def _series(record: Record, first: Hour, last: Hour, aside: list[Doubt]) -> Floats:
    """The rows of `_Inputs`, one under another."""
    at_once, an_hour_on = (record.inputs(foresight, first, last, aside) for foresight in (0, 1))
    at_once.values[at_once.late] = np.nan
    expected = record.verdict.by_guidance.t2m_at(at_once.hours)
    fresh, values = (np.column_stack([part.values, part["t2m"] - expected]) for part in (at_once, an_hour_on))
    carried, age = carry_forward(values)
    fresh[1:] = np.where(np.isnan(fresh[1:]) & (age[:-1] < LONGEST_FILL), carried[:-1], fresh[1:])
    settled = np.where(age <= LONGEST_FILL, carried, np.nan)
    return np.vstack([fresh[:, :-1].T, settled[:, :-1].T, fresh[:, -1]])
