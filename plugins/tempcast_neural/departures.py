"""The weather as the tuned recipe sees it: how far each variable is from normal."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tempcast.core.arrays import Floats, Ints, carry_forward, or_zero
from tempcast.core.climate import fit_climate, normal_at
from tempcast.core.clock import DAY, YEAR
from tempcast.plugin import Cases, State
from tempcast_neural.recipe import readings

WEEK, MONTH = 7 * DAY, 30 * DAY
_FADING = np.float32(0.97)  # of a departure, for each hour that it is carried over a gap


def climate_table(cases: Cases, variables: Sequence[str]) -> Floats:
    """The harmonic climate as (days of the year, hours of the day, variables), so that using it is a look-up."""
    year = np.arange(366 * DAY).reshape(-1, DAY)
    climates = (fit_climate(cases.issued, cases.past(variable, 1)[:, 0]) for variable in variables)
    return np.stack([normal_at(climate, year) for climate in climates], axis=-1)


@dataclass(frozen=True)
class Departures:
    """Normal is the climate, moved by the recent mean departure from it."""

    cases: Cases
    variables: Sequence[str]  # t2m first
    climate: Floats  # see climate_table
    seasonal: bool  # whether the climate has an annual cycle

    @classmethod
    def of(cls, state: State, cases: Cases) -> Departures:
        return cls(cases, state.facts["variables"], state.arrays["climate"], state.facts["annual"])

    @cached_property
    def level(self) -> Floats:
        """(cases, variables). Without an annual cycle it alone follows the seasons, so it must lag less."""
        return or_zero(self._off_climate(MONTH if self.seasonal else WEEK, 0))

    def hourly(self, hours: int) -> Floats:
        """(cases, hours, variables), up to the issue hour."""
        past = self.cases.past_hours(hours)
        normal = self.climate[_day_of_year(past), past % DAY] + self.level[:, None]
        departures: Floats = readings(self.cases, self.variables, hours) - normal
        gappy = np.isnan(departures).any(axis=(1, 2))
        carried, age = carry_forward(departures[gappy], axis=1)
        departures[gappy] = or_zero(carried) * _FADING**age
        return departures

    def mean(self, hours: int, before: int) -> Floats:
        """(cases, variables), over whole days that end as in `Cases.past_mean`."""
        return or_zero(self._off_climate(hours, before) - self.level)

    def normal_ahead(self) -> Floats:
        """The normal temperature at each lead, (cases, horizon)."""
        valid = self.cases.valid
        normal: Floats = self.climate[_day_of_year(valid), valid % DAY, 0]
        return normal + self.level[:, :1]

    def _off_climate(self, hours: int, before: int) -> Floats:
        means: Floats = np.stack(
            [self.cases.past_mean(variable, hours, before) for variable in self.variables], axis=-1
        )
        normal: Floats = self.climate.mean(axis=1)[_day_of_year(self.cases.issued - before - hours // 2)]
        return means - normal


def _day_of_year(hours: Ints) -> Ints:
    return hours % YEAR // DAY
