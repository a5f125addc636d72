"""Scoring one forecaster over one stretch, week by week. The sheets of different sites add up."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.forecast import REFERENCES
from tempcast.verification import scores
from tempcast.verification.axes import ALL, CHANCE, CHANCE_EDGES, LEAD, Axis, spans
from tempcast.verification.entry import Entry
from tempcast.verification.extremes import VIEWS, Extremes
from tempcast.verification.rounds import partners, positions
from tempcast.verification.scorecard import EVENTS, Scorecard, Topic, added
from tempcast.verification.scores import QUANTILE_SHARES, Terms
from tempcast.verification.tally import Cells, Stretch, Weekly

type _Found = Iterator[tuple[Topic, Weekly]]

_ALONG_LEADS = ("rmse", "rival_rmse")  # all that a chart of the leads needs


@dataclass(frozen=True)
class Sheet:
    heading: Scorecard  # without tallies
    weeks: Mapping[Topic, Weekly]

    def __add__(self, other: Self) -> Self:
        return type(self)(self.heading + other.heading, added([*self.weeks.items(), *other.weeks.items()]))

    @property
    def card(self) -> Scorecard:
        return replace(self.heading, tallies={topic: weekly.tally for topic, weekly in self.weeks.items()})


@dataclass(frozen=True)
class Scoring:
    """Forecasts issued outside `within` are not scored. They only serve as partners, or as a night's later forecast."""

    entry: Entry
    others: Sequence[Entry]
    stretch: Stretch
    within: Stretch  # the part of it that was asked for
    alert_chance: float
    by: Axis | None = None

    def sheet(self, *, detailed: bool = True) -> Sheet | None:
        """None if no hour is scored. Without detail it holds only the forecaster's own hourly scores."""
        entry, cases = self.entry, self._cases
        if not cases.any():
            return None
        found = [*self._hourly(), *(self._details() if detailed else ())]
        model, is_rival = entry.forecasts.run.model, entry.host is not None
        facts = entry.name, model, entry.truth.provisional, is_rival, entry.depth, self.alert_chance
        heading = Scorecard(*facts, entry.per_forecast(self._within), {})
        return Sheet(heading, {topic: weekly for topic, weekly in found if weekly.groups})

    @cached_property
    def _within(self) -> Mask:
        return self.within.holds(self.entry.forecasts.issued)

    @cached_property
    def _cases(self) -> Mask:
        return self.entry.scored & (self.entry.counted & self._within)[:, None]

    def _hourly(self) -> _Found:
        entry, cases = self.entry, self._cases
        terms = scores.accuracy(entry.errors[cases]) | scores.uncertainty(entry.quantile_errors[cases])
        return self._cut_hours(Topic(), terms, cases)

    def _details(self) -> _Found:
        entry, compared = self.entry, {self.entry.name}
        for name, curves in entry.forecasts.references.items():
            errors = scores.error_of(curves, entry.observed)
            if name not in compared and (cases := self._cases & ~np.isnan(errors)).any():
                compared.add(name)
                yield from self._compare_hours(name, cases, errors, np.full(errors.shape, np.nan))
        for other in self.others:
            if other.name not in compared and len(other.forecasts):
                yield from self._compare(other)
        for kind, extremes in entry.extremes.items():
            for ahead in np.unique(extremes.ahead).tolist():
                yield from self._periods(
                    kind, ahead, extremes[(extremes.ahead == ahead) & entry.counted[extremes.forecast]]
                )

    def _periods(self, kind: str, ahead: int, pairs: Extremes) -> _Found:
        last = pairs[pairs.last_of_each]
        pairs, last = pairs[self._within[pairs.forecast]], last[self._within[last.forecast]]
        for view in VIEWS:
            yield from self._cut_periods(Topic(kind, view, ahead), pairs.terms(view), pairs)
        yield from self._cut_periods(Topic(EVENTS[kind], None, ahead), last.warnings(self.alert_chance), last, CHANCE)

    def _compare(self, other: Entry) -> _Found:
        """On the pairs of forecasts of which at least one counts."""
        entry, rows = self.entry, partners(self.entry.forecasts, other.forecasts)
        rows = np.where((rows >= 0) & (entry.counted | other.counted[rows]), rows, -1)
        errors, crps = (self._aligned(other, grid, rows) for grid in (other.errors, other.crps))
        if (cases := entry.scored & self._within[:, None] & ~np.isnan(errors)).any():
            yield from self._compare_hours(other.name, cases, errors, crps)
        for kind in EVENTS if other.name not in REFERENCES else ():
            yield from self._compare_periods(other, kind, rows)

    def _compare_hours(self, name: str, cases: Mask, errors: Floats, crps: Floats) -> _Found:
        own, theirs = self.entry.errors[cases], errors[cases]
        sizes = {"mae": np.abs(own), "crps": self.entry.crps[cases]}, {"mae": np.abs(theirs), "crps": crps[cases]}
        return self._cut_hours(Topic(versus=name), scores.skill(own, theirs) | scores.side_by_side(*sizes), cases)

    def _compare_periods(self, other: Entry, kind: str, rows: Ints) -> _Found:
        """The first night or day ahead, where both forecasts have it."""
        own, theirs = self.entry.extremes[kind], other.extremes[kind]
        found = positions(
            (rows[own.forecast] << 32) + own.records["start"], (theirs.forecast << 32) + theirs.records["start"]
        )
        shared = (found >= 0) & (own.ahead == 1)
        own, theirs = own[shared], theirs[found[shared]]
        within = np.flatnonzero(self._within[own.forecast])
        last = np.intersect1d(own.last_of_each, within)
        sizes = ({"mae": np.abs(each.errors[within])} for each in (own, theirs))
        yield from self._cut_periods(Topic(kind, "issued", 1, other.name), scores.side_by_side(*sizes), own[within])
        outcomes = (
            {name: terms[name] for name in ("hits", "misses", "false_alarms")}
            for terms in (each[last].warnings(self.alert_chance) for each in (own, theirs))
        )
        yield from self._cut_periods(
            Topic(EVENTS[kind], None, 1, other.name), scores.side_by_side(*outcomes), own[last]
        )

    def _aligned(self, other: Entry, grid: Floats, rows: Ints) -> Floats:
        """Another run's values for this one's cases; NaN where it has none."""
        padded = np.full((grid.shape[0] + 1, grid.shape[1] + 2), np.nan)
        padded[:-1, 1:-1] = grid
        leads = self.entry.forecasts.valid - other.forecasts.issued[rows, None]
        aligned: Floats = padded[rows[:, None], leads.clip(0, padded.shape[1] - 1)]
        return aligned

    def _cut_hours(self, topic: Topic, terms: Terms, cases: Mask) -> _Found:
        issued = self.entry.forecasts.issued.repeat(cases.sum(axis=1))
        axes = [ALL, spans(self.entry.depth), *([self.by] if self.by else [])]
        cells = {
            name: Cells(terms, issued, self.entry.coordinate(name)[cases], self.stretch)
            for name in {axis.coordinate for axis in axes}
        }
        for axis in axes:
            yield topic._replace(by=axis.name), cells[axis.coordinate].by(axis, _wanted(terms, axis))
        if self.by is not LEAD and topic.versus in (None, *REFERENCES):
            yield topic._replace(by=LEAD.name), cells["lead"].by(LEAD, _ALONG_LEADS)

    def _cut_periods(self, topic: Topic, terms: Terms, pairs: Extremes, *axes: Axis) -> _Found:
        for axis in (ALL, *([self.by] if self.by and self.by.coordinate == "month" else []), *axes):
            if axis is CHANCE:
                coordinate = np.digitize(pairs.records["chance"], np.divide(CHANCE_EDGES[1:-1], 100))
            elif axis is ALL:
                coordinate = np.zeros(len(pairs), np.int64)
            else:  # a day or night belongs to the month in which its extreme came
                coordinate = self.entry.truth.calendar(pairs.observed_hour)["month"]
            cells = Cells(terms, pairs.records["issued"], coordinate, self.stretch)
            yield topic._replace(by=axis.name), cells.by(axis, _wanted(terms, axis))


def _wanted(terms: Terms, axis: Axis) -> set[str] | None:
    """Eleven more figures for each group would drown the rest."""
    return None if axis is ALL else terms.keys() - QUANTILE_SHARES
