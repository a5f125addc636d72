"""One run held against one part of the truth. Each figure is worked out when it is asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.forecast import Forecasts
from tempcast.core.periods import PERIODS
from tempcast.verification import scores
from tempcast.verification.axes import ALL, CHANCE_EDGES, Axis, spans
from tempcast.verification.extremes import Extremes, pair_extremes
from tempcast.verification.hourly import comparable_leads, rival_curves
from tempcast.verification.tally import Figures, Grouped, Score, Tally
from tempcast.verification.truth import Truth

EVENTS = {"low": "frost", "high": "heat"}


@dataclass(frozen=True)
class Scorecard:
    """Only a card with a `scored` hour has figures."""

    forecasts: Forecasts
    truth: Truth
    others: Sequence[Forecasts] = ()  # the runs to compare with
    alert_chance: float = 0.3
    _tallies: dict[tuple[str | None, str], Tally] = field(default_factory=dict, init=False, repr=False)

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
    def comparable(self) -> Mask:
        """The scored hours that count along leads."""
        last = self.truth.hours.max(initial=self.truth.history.start - 1)
        return comparable_leads(self.scored, due=self.forecasts.ahead & (self.forecasts.valid <= last))

    @property
    def issued(self) -> Ints:
        """The issue hours of the forecasts that have a scored hour."""
        return self.forecasts.issued[self.scored.any(axis=1)]

    @property
    def spans(self) -> Axis:
        return spans(1 + int(np.flatnonzero(self.comparable.any(axis=0)).max(initial=0)))

    @cached_property
    def rivals(self) -> dict[str, Floats]:
        """The curves of the references, then of the other runs, that share a case with this one."""
        rivals = {name: curves for name, curves in self.forecasts.references.items() if self._shares_cases(curves)}
        for other in self.others:
            if other.run.name not in rivals and self._shares_cases(curves := rival_curves(self.forecasts, other)):
                rivals[other.run.name] = curves
        return {name: curves for name, curves in rivals.items() if name != self.name}

    @cached_property
    def overall(self) -> Figures:
        """Every scored hour, pooled."""
        return self.hourly()["all"]

    @cached_property
    def standing(self) -> dict[str, Figures]:
        """The comparison with each rival over all shared hours."""
        return {rival: self.against(rival)["all"] for rival in self.rivals}

    def hourly(self, axis: Axis = ALL) -> Grouped:
        return self._tally(None, axis.coordinate).by(axis)

    def against(self, rival: str, axis: Axis = ALL) -> Grouped:
        """Skill on the cases that the two share."""
        return self._tally(rival, axis.coordinate).by(axis)

    def days_ahead(self, kind: str) -> list[int]:
        """Which of the forecasts' days (for highs) or nights (for lows) have been observed: the first is 1."""
        return list(self._extremes[kind])

    def peaks(self, kind: str, view: str = "issued", ahead: int = 1, axis: Axis = ALL) -> Grouped:
        pairs = self._extremes[kind][ahead]
        return self._tally_periods(pairs.scores(view), pairs, axis)

    def warnings(self, kind: str, ahead: int = 1, axis: Axis = ALL) -> Grouped:
        """Of frost for lows, and of heat for highs."""
        pairs = self._extremes[kind][ahead].newest()
        outcomes = scores.warnings(pairs.records["chance"], pairs.happened, alert_chance=self.alert_chance)
        return self._tally_periods(outcomes, pairs, axis)

    @cached_property
    def _extremes(self) -> dict[str, dict[int, Extremes]]:
        return {kind: pair_extremes(self.forecasts, period, self.truth) for kind, period in PERIODS.items()}

    def _shares_cases(self, curves: Floats) -> bool:
        return bool((self.scored & ~np.isnan(curves)).any())

    def _tally(self, rival: str | None, coordinate: str) -> Tally:
        if (rival, coordinate) not in self._tallies:
            cases = self.scored if rival is None else self.scored & ~np.isnan(self.rivals[rival])
            errors, observed = self.errors[cases], self.observed[cases]
            if rival is None:
                wanted = scores.accuracy(errors) | scores.uncertainty(self.forecasts.quantiles[cases], observed)
            else:
                wanted = scores.skill(errors, scores.error_of(self.rivals[rival][cases], observed))
            issued = self.forecasts.issued.repeat(cases.sum(axis=1))
            self._tallies[rival, coordinate] = Tally(wanted, issued, self._grid(coordinate)[cases])
        return self._tallies[rival, coordinate]

    def _grid(self, coordinate: str) -> Ints:
        if coordinate == "lead":
            return np.where(self.comparable, np.arange(1, self.comparable.shape[1] + 1), 0)
        return self.truth.calendar(self.forecasts.valid)[coordinate]

    def _tally_periods(self, wanted: Mapping[str, Score], pairs: Extremes, axis: Axis) -> Grouped:
        """A day or night belongs to the month in which its extreme came."""
        coordinates = {
            "lead": np.zeros(len(pairs.records), np.int64),
            "chance": np.digitize(pairs.records["chance"], np.divide(CHANCE_EDGES[1:-1], 100)),
            **self.truth.calendar(pairs.records["start"] + pairs.observed_peaks.argmax(axis=1)),
        }
        return Tally(wanted, pairs.records["issued"], coordinates[axis.coordinate]).by(axis)
