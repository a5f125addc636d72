"""One forecaster's part in a stretch: its forecasts, held against one part of the truth."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.clock import HOUR, Hour
from tempcast.core.forecast import QUANTILE_NAMES, Forecasts, Run
from tempcast.core.periods import PERIODS
from tempcast.core.rival import RivalForecasts
from tempcast.verification import scores
from tempcast.verification.extremes import Extremes, pair_extremes
from tempcast.verification.truth import Truth

# For each forecast that has a scored hour: how many, and the sums of its errors, their sizes and their squares.
PER_FORECAST = np.dtype(
    [("issued", "i8"), ("hours", "i8"), ("comparable", "i8"), ("error", "f8"), ("size", "f8"), ("square", "f8")]
)

_LONGEST_OUTAGE = 0.25  # of a forecast's leads


@dataclass(frozen=True)
class Entry:
    forecasts: Forecasts
    counted: Mask  # (issues,) the others are here only to be compared with another model's
    truth: Truth
    depth: int  # the leads that are compared with each other
    last_reading: Hour
    host: Entry | None = None  # of a rival: the run at whose issue times it was looked up

    @property
    def name(self) -> str:
        return self.forecasts.run.name

    @cached_property
    def observed(self) -> Floats:
        """(issues, leads), NaN at the hours that are not scored."""
        return np.where(self.forecasts.ahead, self.truth.at(self.forecasts.valid), np.nan)

    @cached_property
    def errors(self) -> Floats:
        return scores.error_of(self.forecasts.t2m, self.observed)

    @cached_property
    def scored(self) -> Mask:
        return ~np.isnan(self.observed)

    @cached_property
    def quantile_errors(self) -> Floats:
        return scores.error_of(self.forecasts.quantiles, self.observed[:, :, None])

    @cached_property
    def crps(self) -> Floats:
        return scores.crps(self.quantile_errors)

    @cached_property
    def extremes(self) -> dict[str, Extremes]:
        return {kind: pair_extremes(self.forecasts, period, self.truth) for kind, period in PERIODS.items()}

    @cached_property
    def comparable(self) -> Mask:
        """(issues,) the forecasts on which leads can be compared.

        One that is short, not yet over or cut by an outage would put some leads in other weather than the rest, so it
        is left out whole. Scattered gaps favour no lead, and only lower the counts.
        """
        if self.host:
            return self.host.comparable
        forecasts, leads = self.forecasts, np.arange(self.depth)
        if forecasts.t2m.shape[1] < self.depth:
            return np.zeros(len(forecasts), bool)
        ahead, valid = forecasts.ahead[:, leads], forecasts.valid[:, leads]
        missing = ahead & ~self.scored[:, leads]
        outage = (leads - np.maximum.accumulate(np.where(missing, -1, leads), axis=1)).max(axis=1)
        in_other_part = (missing & ~np.isnan(self.truth.history.t2m_at(valid))).any(axis=1)
        is_over = valid[:, -1] <= self.last_reading
        fit: Mask = ahead[:, -1] & is_over & ~in_other_part & (outage <= _LONGEST_OUTAGE * self.depth)
        return fit

    def per_forecast(self, rows: Mask) -> NDArray[np.void]:
        """PER_FORECAST records of those among these forecasts that count."""
        errors, records = np.where(self.scored, self.errors, 0), np.empty(len(self.forecasts), PER_FORECAST)
        sums = (part.sum(axis=1) for part in (errors, np.abs(errors), errors**2))
        columns = (self.forecasts.issued, self.scored.sum(axis=1), self.comparable, *sums)
        for name, column in zip(PER_FORECAST.names or (), columns, strict=True):
            records[name] = column
        return records[rows & self.counted & (records["hours"] > 0)]

    def coordinate(self, name: str) -> Ints:
        """(issues, leads) the lead, hour or month of each case."""
        if name != "lead":
            return self.truth.calendar(self.forecasts.valid)[name]
        leads = np.arange(1, self.errors.shape[1] + 1)
        return np.where(self.comparable[:, None] & (leads <= self.depth), leads, 0)

    def rival(self, name: str, theirs: RivalForecasts) -> Entry:
        """A rival at this run's issue times, for the hours that this run forecast."""
        return replace(self, forecasts=_as_forecasts(name, theirs, self.forecasts), host=self)


def _as_forecasts(name: str, theirs: RivalForecasts, ours: Forecasts) -> Forecasts:
    """The rival gets what we had: all that was known when a live forecast was made, or at a backtest's issue hour."""
    cutoff = ours.made_at if ours.run.kind == "live" else ours.issued * HOUR
    values = np.where(ours.ahead[:, :, None], theirs.newest(ours.valid, cutoff), np.nan)
    t2m, extremes = values[:, :, 0], ours.extremes.copy()
    for period in PERIODS.values():
        # Its low is that of its curve, if the curve covers the whole night. Its warning is a plain yes or no.
        own = extremes["kind"] == period.kind
        issued, start = extremes["issued"][own, None], extremes["start"][own]
        curve = t2m[np.searchsorted(ours.issued, issued), period.hours(start) - issued - 1]
        peak = period.sign * (period.sign * curve).max(axis=1)
        extremes["t2m"][own], extremes["hour"][own] = peak, start + (period.sign * curve).argmax(axis=1)
        extremes["chance"][own] = period.sign * scores.error_of(peak, extremes["threshold"][own]) >= 0
    for quantile in QUANTILE_NAMES:
        extremes[quantile] = np.nan
    return replace(ours, run=Run(name, ours.run.kind), t2m=t2m, quantiles=values[:, :, 1:], extremes=extremes)
