"""What is read off an ensemble: quantiles, highs and lows, chances and degree days."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.clock import DAY
from tempcast.core.forecast import EXTREME, LEVELS, QUANTILE_NAMES
from tempcast.core.periods import LOW, PERIODS, Period
from tempcast.core.site import Thresholds

_SHARES = np.array(LEVELS) / 100


@dataclass(frozen=True)
class Ensemble:
    """Cases issued at the same hour of day. A member is mean + scale × path."""

    issued: Ints  # (cases,)
    mean: Floats  # (cases, leads)
    scale: Floats  # (cases, leads)
    paths: Floats  # (members, leads)
    # By kind, what a member's extreme needs added, in units of scale. Paths borrowed from other days are rougher
    # around this curve than the weather will be, which would overstate highs and lows.
    offsets: Mapping[str, float] = field(default_factory=dict)
    resolution: float = 0.01  # °C between the values that the site's thermometer reports

    def __getitem__(self, rows: Ints) -> Self:
        return replace(self, issued=self.issued[rows], mean=self.mean[rows], scale=self.scale[rows])

    def continued_by(self, later: Self) -> Self:
        """Add the hours by which another ensemble reaches further. The coldest member goes on as its coldest."""
        shared = self.mean.shape[1] - int(later.issued[0] - self.issued[0])
        rank = self.paths[:, -1].argsort().argsort()
        partner = later.paths[:, shared - 1].argsort()[rank * len(later.paths) // len(self.paths)]
        return replace(
            self,
            mean=np.hstack([self.mean, later.mean[:, shared:]]),
            scale=np.hstack([self.scale, later.scale[:, shared:]]),
            paths=np.hstack([self.paths, later.paths[partner, shared:]]),
        )

    def members(self, leads: slice) -> Floats:
        """(cases, leads, members)"""
        mean, scale = (part[:, leads, None].astype(np.float32) for part in (self.mean, self.scale))
        members: Floats = mean + scale * np.ascontiguousarray(self.paths[:, leads].T)
        return members

    def whole_periods(self, solar_offset: int) -> Iterator[tuple[Period, slice]]:
        """The days and nights that lie wholly inside the forecast, each with its leads (0 is the first)."""
        first = int(self.issued[0]) + 1
        for period in PERIODS.values():
            for start in period.starts(first, first + self.mean.shape[1] - period.length, solar_offset):
                yield period, slice(start - first, start - first + period.length)

    def quantiles(self) -> Floats:
        """(cases, leads, levels)"""
        return self.mean[:, :, None] + self.scale[:, :, None] * quantiles_of(self.paths.T)

    def extremes(self, period: Period, leads: slice, thresholds: Thresholds) -> NDArray[np.void]:
        """EXTREME records over these leads (0 is the first).

        The mean curve is smoother than the weather, so everything here comes from each member's own extreme.
        """
        threshold = thresholds.of(period)
        members = self.members(leads)
        hourly = np.count_nonzero(self._are_past(members, period, threshold), axis=2)
        members += self.offsets.get(period.kind, 0) * self.scale[:, leads].mean(axis=1)[:, None, None]
        extreme = period.extreme(members, axis=1)
        beyond = self._are_past(members, period, threshold)
        # The offset must not make the chance by some hour smaller than the chance at that very hour.
        chance = self._chance(np.maximum(_ever(beyond), np.maximum.accumulate(hourly, axis=1)))
        start = self.issued + leads.start + 1
        peak = (period.sign * self.mean[:, leads]).argmax(axis=1)
        onset = (chance < thresholds.alert_chance).sum(axis=1)

        records = np.empty(len(self.issued), EXTREME)
        records["issued"], records["kind"], records["threshold"] = self.issued, period.kind, threshold
        records["start"], records["end"] = start, start + members.shape[1] - 1
        records["hour"], records["onset"] = start + peak, start + onset
        records["chance"] = chance[:, -1]
        records["hours_beyond"] = (np.count_nonzero(beyond, axis=(1, 2)) / len(self.paths)).round(2)
        records["t2m"] = extreme.mean(axis=1, dtype=float).round(2)
        for name, quantile in zip(QUANTILE_NAMES, quantiles_of(extreme).T, strict=True):
            records[name] = quantile.round(2)
        return records

    def chance_below(self, threshold: float) -> Floats:
        """(cases, leads) of being at or below the threshold at each hour."""
        days = (self.members(slice(first, first + DAY)) for first in range(0, self.mean.shape[1], DAY))  # saves memory
        return self._chance(np.hstack([np.count_nonzero(self._are_past(day, LOW, threshold), axis=2) for day in days]))

    def safe_from(self, leads: slice, thresholds: Thresholds) -> Ints:
        """(cases,) the first of these hours from which on frost is unlikely, or the hour after them if none is.

        Stopping too early loses the whole night's work, so unlikely means under half the alert chance.
        """
        below = self._are_past(self.members(leads), LOW, thresholds.frost)
        still_to_come = self._chance(_ever(below[:, ::-1]))
        unsafe: Ints = (still_to_come >= thresholds.alert_chance / 2).sum(axis=1)
        return np.asarray(self.issued + leads.start + 1 + unsafe)

    def degree_days(self, leads: slice, thresholds: Thresholds) -> Floats:
        """(3, cases, members) each member's heating, cooling and growing degree days, summed hour by hour."""
        return np.asarray(thresholds.degree_days(self.members(leads)).sum(axis=2))

    def _are_past(self, members: Floats, period: Period, threshold: float) -> Mask:
        # A thermometer of whole degrees reads 0 from 0.5 down, and its readings are what a warning is judged by.
        steps = np.ceil(round(period.sign * threshold / self.resolution, 4)) - 0.5
        return np.asarray(period.sign * members >= float(steps * self.resolution))

    def _chance(self, count: Ints) -> Floats:
        """Half a member is added on each side, because a finite ensemble never proves that something cannot happen."""
        return np.asarray(((count + 0.5) / (len(self.paths) + 1)).round(4))


def _ever(past: Mask) -> Ints:
    """From (cases, leads, members), how many members have been past the threshold by each lead."""
    so_far = accumulate(past.swapaxes(0, 1), np.logical_or)  # much quicker than numpy's, on this axis
    return np.column_stack([reached.sum(axis=1) for reached in so_far])


def quantiles_of(values: Floats) -> Floats:
    """Along the last axis, at the ranks that a new value falls below with the stated chance."""
    count = values.shape[-1]
    ranks = np.clip(_SHARES * (count + 1) - 1, 0, count - 1)
    below, ordered = ranks.astype(int), np.sort(values)
    quantiles: Floats = ordered[..., below] * (1 - ranks % 1) + ordered[..., np.ceil(ranks).astype(int)] * (ranks % 1)
    return quantiles
