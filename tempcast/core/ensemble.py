"""What is read off an ensemble: quantiles, highs and lows, chances and degree days."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import DAY
from tempcast.core.forecast import EXTREME, LEVELS, QUANTILE_NAMES
from tempcast.core.periods import PERIODS, Period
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
        return self.mean[:, :, None] + self.scale[:, :, None] * _quantiles(self.paths.T)

    def extremes(self, period: Period, leads: slice, thresholds: Thresholds) -> NDArray[np.void]:
        """EXTREME records over these leads (0 is the first).

        The mean curve is smoother than the weather, so everything here comes from each member's own extreme.
        """
        threshold = thresholds.of(period)
        members = self.members(leads)
        members += self.offsets.get(period.kind, 0) * self.scale[:, leads].mean(axis=1)[:, None, None]
        extreme = period.extreme(members, axis=1)
        # A thermometer of whole degrees reads 0 from 0.5 down, and its readings are what a warning is judged by.
        steps = np.ceil(round(period.sign * threshold / self.resolution, 6)) - 0.5
        beyond = period.sign * members >= float(steps * self.resolution)
        so_far = accumulate(beyond.swapaxes(0, 1), np.logical_or)  # much quicker than numpy's, on this axis
        passed = np.column_stack([reached.sum(axis=1) for reached in so_far])  # members there by each hour
        start = self.issued + leads.start + 1
        peak = (period.sign * self.mean[:, leads]).argmax(axis=1)
        # Half a member on each side: a finite ensemble never proves that something cannot happen.
        chance = ((passed + 0.5) / (len(self.paths) + 1)).round(4)
        onset = (chance < thresholds.alert_chance).sum(axis=1)

        records = np.empty(len(self.issued), EXTREME)
        records["issued"], records["kind"], records["threshold"] = self.issued, period.kind, threshold
        records["start"], records["end"] = start, start + members.shape[1] - 1
        records["hour"], records["onset"] = start + peak, start + onset
        records["chance"] = chance[:, -1]
        records["hours_beyond"] = (np.count_nonzero(beyond, axis=(1, 2)) / len(self.paths)).round(2)
        records["t2m"] = extreme.mean(axis=1, dtype=float).round(2)
        for name, quantile in zip(QUANTILE_NAMES, _quantiles(extreme).T, strict=True):
            records[name] = quantile.round(2)
        return records

    def degree_days(self, leads: slice, thresholds: Thresholds) -> tuple[Floats, Floats, Floats]:
        """Expected heating, cooling and growing degree days, summed hour by hour."""
        members = self.members(leads)
        excesses = (
            thresholds.heating_base - members,
            members - thresholds.cooling_base,
            members - thresholds.growing_base,
        )
        heating, cooling, growing = (np.maximum(excess, 0).mean(axis=2).sum(axis=1) / DAY for excess in excesses)
        return heating, cooling, growing


def _quantiles(values: Floats) -> Floats:
    """Along the last axis, at the ranks that a new value falls below with the stated chance."""
    count = values.shape[-1]
    ranks = np.clip(_SHARES * (count + 1) - 1, 0, count - 1)
    below, ordered = ranks.astype(int), np.sort(values)
    quantiles: Floats = ordered[..., below] * (1 - ranks % 1) + ordered[..., np.ceil(ranks).astype(int)] * (ranks % 1)
    return quantiles
