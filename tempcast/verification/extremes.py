"""Pairing forecast highs or lows with the observed ones."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.forecast import QUANTILE_NAMES, Forecasts
from tempcast.core.periods import MOST_MISSING_HOURS, Period
from tempcast.verification import scores
from tempcast.verification.scores import Terms
from tempcast.verification.truth import Truth

# "at_observed_hour" selects on the outcome, so even an ideal forecast looks cold at highs and warm at lows in it.
VIEWS = ("issued", "curve", "at_observed_hour")


@dataclass(frozen=True)
class Extremes:
    """A row for each forecast high, or each low, whose period was observed. They are in order of issue."""

    records: NDArray[np.void]
    ahead: Ints  # 1 for a forecast's first whole day or night
    forecast: Ints  # the row of the forecast that each belongs to
    observed: Floats
    happened: Mask  # frost or heat
    curve: Floats  # (rows, hours of the period) the model's own
    curve_peak: Ints  # where in the period the curve has its extreme
    observed_peaks: Mask  # (rows, hours of the period) several where readings tie

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, rows: Ints | Mask) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def errors(self) -> Floats:
        return scores.error_of(self.records["t2m"], self.observed)

    @property
    def observed_hour(self) -> Ints:
        hours: Ints = self.records["start"] + self.observed_peaks.argmax(axis=1)
        return hours

    def terms(self, view: str) -> Terms:
        if view == "issued":
            quantiles = np.column_stack([self.records[name] for name in QUANTILE_NAMES])
            return (
                scores.accuracy(self.errors)
                | scores.timing(self._hours_late(self.records["hour"] - self.records["start"]))
                | scores.uncertainty(scores.error_of(quantiles, self.observed[:, None]))
            )
        at = self.curve_peak if view == "curve" else self.observed_peaks.argmax(axis=1)
        accuracy = scores.accuracy(scores.error_of(self.curve[np.arange(len(self)), at], self.observed))
        return accuracy | scores.timing(self._hours_late(at)) if view == "curve" else accuracy

    def warnings(self, alert_chance: float) -> Terms:
        return scores.warnings(self.records["chance"], self.happened, alert_chance=alert_chance)

    @property
    def last_of_each(self) -> Ints:
        """The row of each period's last forecast, so that one frost is not counted as several."""
        _, from_end = np.unique(self.records["start"][::-1], return_index=True)
        return len(self) - 1 - from_end

    def _hours_late(self, at: Ints) -> Floats:
        """Measured from the nearest of tied readings, which sensors in whole degrees give daily."""
        late = at[:, None] - np.arange(self.curve.shape[1])
        nearest: Ints = np.where(self.observed_peaks, np.abs(late), np.inf).argmin(axis=1)
        return (at - nearest).astype(float)


def pair_extremes(forecasts: Forecasts, period: Period, truth: Truth) -> Extremes:
    """One provisional hour makes a whole period provisional. A record without a temperature only holds its place."""
    records = forecasts.extremes[forecasts.extremes["kind"] == period.kind]
    ahead = 1 + np.arange(len(records)) - np.searchsorted(records["issued"], records["issued"])
    hours = period.hours(records["start"])
    readings = truth.history.t2m_at(hours)
    missing = np.isnan(readings)
    provisional = (truth.is_provisional(hours) & ~missing).any(axis=1)
    kept = (missing.sum(axis=1) <= MOST_MISSING_HOURS) & (provisional == truth.provisional) & ~np.isnan(records["t2m"])
    records, ahead, hours, readings = records[kept], ahead[kept], hours[kept], readings[kept]

    rows = np.searchsorted(forecasts.issued, records["issued"])
    curve = forecasts.t2m[rows[:, None], hours - records["issued"][:, None] - 1]
    observed = period.extreme(readings)
    return Extremes(
        records,
        ahead,
        rows,
        observed,
        happened=period.sign * scores.error_of(observed, records["threshold"]) >= 0,
        curve=curve,
        curve_peak=(period.sign * curve).argmax(axis=1),
        observed_peaks=readings == observed[:, None],
    )
