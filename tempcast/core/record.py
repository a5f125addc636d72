"""Everything known about a site over a span, and the two views of it: truth for outcomes, inputs for models."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from tempcast.core import quality
from tempcast.core.arrays import Floats, Ints, carry_forward
from tempcast.core.clock import DAY, EARLIEST, HOUR, Hour
from tempcast.core.doubts.doubt import NEVER, Doubt, Mark, from_fahrenheit, looks_fahrenheit
from tempcast.core.doubts.verdict import Verdict, judge
from tempcast.core.doubts.wording import describe
from tempcast.core.guidance import Guidance
from tempcast.core.history import VARIABLES, History
from tempcast.core.site import Site

REANALYSIS_DELAY = 5 * DAY
_SHIFT_DAYS = 28
_SHIFT_LAG_DAYS = REANALYSIS_DELAY // DAY + 1
_SHIFTED = [VARIABLES.index(variable) for variable in ("t2m", "d2m", "sp")]

# Reading this many hours before a span makes its truth and inputs equal to those cut from the whole series.
LEAD_IN = (_SHIFT_DAYS + _SHIFT_LAG_DAYS + 1) * DAY + quality.REACH
GUIDANCE_LEAD_IN = 12 * DAY  # of guidance, to see how a fault began and what the models' bias was before it


@dataclass(frozen=True)
class Record:
    site: Site
    history: History  # as stored; the final series where there is a prompt one
    prompt: History = field(default_factory=History.blank)  # as stored, not yet shifted
    guidance: Guidance = field(default_factory=Guidance.none)

    def until(self, hour: Hour) -> Self:
        """What was known at that hour."""
        history = self.history.until(hour - REANALYSIS_DELAY if self._has_prompt_at(hour) else hour)
        if len(history) and history.end == hour and history.late[-1]:
            history = history.until(hour - 1)
        guidance = self.guidance.known_by(hour * HOUR)
        return type(self)(self.site, history, self.prompt.until(hour), guidance)

    def since(self, hour: Hour) -> Self:
        history, prompt = (part.between(max(hour, part.start), part.end) for part in (self.history, self.prompt))
        return replace(self, history=history, prompt=prompt)

    def with_final_inputs(self) -> Self:
        """Feed models the reanalysis, as the papers do. No live forecast has it, so this flatters every score."""
        return replace(self, prompt=History.blank())

    @cached_property
    def truth(self) -> History:
        """The screened history. The prompt series stands in, as provisional, for hours that are not final yet."""
        truth = self._screened(self.history, quality.REACH, *self._span, aside=self.set_aside())
        if len(self.prompt):
            prompt = self._shifted_prompt(quality.REACH, *self._span)
            stands_in = np.isnan(truth["t2m"]) & ~np.isnan(prompt["t2m"])
            truth.values[stands_in] = prompt.values[stands_in]
            truth.provisional[stands_in] = True
        return truth

    def inputs(self, foresight: int, first: Hour, last: Hour, aside: Sequence[Doubt] = ()) -> History:
        """What models read of these hours, each value screened with at most `foresight` later hours."""
        inputs = self._screened(self.history, foresight, first, last, aside)
        if len(self.prompt):
            covered = inputs.hours >= self.prompt.start
            inputs.values[covered] = self._shifted_prompt(foresight, first, last).values[covered]
        return inputs

    @cached_property
    def verdict(self) -> Verdict:
        """What is doubtful among the readings and the guidance, and since when."""
        origin = self.site.origin
        measured = not len(self.prompt) and not (origin and origin.kind == "reanalysis")
        readings = self._kept(self.history, *self._span) if measured else self.inputs(0, *self._span)
        return judge(readings, self.guidance, self.site.solar_offset, measured=measured)

    def set_aside(self, hour: Hour = NEVER - 1) -> list[Doubt]:
        """The doubts about readings that hold at an hour, or by default in the light of the whole record."""
        return [doubt for doubt in self.verdict.doubts if not doubt.model and doubt.holds_at(hour)]

    def recent_doubts(self, hour: Hour) -> list[Doubt]:
        """What is still set aside of the day up to this hour, which is what a forecast then has to mention."""
        return [doubt for doubt in self.verdict.doubts if doubt.cleared == NEVER and doubt.last > hour - DAY]

    def told_doubts(self, hour: Hour) -> dict[str, str]:
        """The recent doubts in words, under their subjects."""
        return describe(self.recent_doubts(hour), int(self.history.observed.max(initial=EARLIEST)), self.site.clock)

    @property
    def hours_set_aside(self) -> Ints:
        """The hours whose reading is stored, but is too doubtful to be part of the truth."""
        stored, trusted = (self._kept(self.history, *self._span, aside).observed for aside in ((), self.set_aside()))
        return np.setdiff1d(stored, trusted)

    def as_meant(self, instants: Ints, t2m: Floats) -> Floats:
        """Readings in °C, if they come from a period that looks like °F. Else a frost would raise a heat alarm."""
        for doubt in (doubt for doubt in self.set_aside() if doubt.mark is Mark.UNIT):
            nearest = np.clip(instants // HOUR, doubt.first, doubt.last)
            meant = from_fahrenheit(self.history.t2m_at(nearest))
            is_near = np.abs(instants - nearest * HOUR) < HOUR
            t2m = np.where(is_near & looks_fahrenheit(t2m, meant), from_fahrenheit(t2m), t2m)
        return t2m

    def _has_prompt_at(self, hour: Hour) -> bool:
        return len(self.prompt) > 0 and self.prompt.start <= hour

    @property
    def _span(self) -> tuple[Hour, Hour]:
        present = [part for part in (self.history, self.prompt) if len(part)] or [self.history]
        return min(part.start for part in present), max(part.end for part in present)

    def _kept(self, series: History, first: Hour, last: Hour, aside: Sequence[Doubt] = ()) -> History:
        """These hours of a series, without the excluded and the doubtful periods."""
        kept = series.between(first, last)
        for start, end in (*self.site.excluded, *((doubt.first, doubt.last) for doubt in aside)):
            kept.values[max(start - first, 0) : max(end + 1 - first, 0)] = np.nan
        return kept

    def _screened(
        self, series: History, foresight: int, first: Hour, last: Hour, aside: Sequence[Doubt] = ()
    ) -> History:
        def screen(first: Hour, last: Hour) -> History:
            around = self._kept(series, first - quality.REACH, last + quality.REACH, aside)
            return quality.screened(around, foresight)

        if aside:
            return screen(first, last).between(first, last)
        if (key := (series is self.prompt, foresight)) not in self._screenings:
            self._screenings[key] = screen(*self._span)
        return self._screenings[key].between(first, last)

    @cached_property
    def _screenings(self) -> dict[tuple[bool, int], History]:
        """Every model asks for much the same hours, so each series is screened once for each foresight."""
        return {}

    def _shifted_prompt(self, foresight: int, first: Hour, last: Hour) -> History:
        prompt = self._screened(self.prompt, foresight, first, last)
        prompt.values[:, _SHIFTED] += self._shift.take(prompt.hours - self._span[0], axis=0, mode="clip")
        return prompt

    @cached_property
    def _shift(self) -> Floats:
        """The mean of final minus prompt at each hour of day, over the weeks whose final values had arrived."""
        final, prompt = (self._screened(series, 0, *self._span) for series in (self.history, self.prompt))
        difference = (final.values - prompt.values)[:, _SHIFTED]
        hours, waiting = len(difference), _SHIFT_DAYS + _SHIFT_LAG_DAYS
        padded = np.pad(difference, ((waiting * DAY, -hours % DAY), (0, 0)), constant_values=np.nan)
        by_day = padded.reshape(-1, DAY, len(_SHIFTED))
        totals, counts = np.nancumsum(by_day, axis=0), np.cumsum(~np.isnan(by_day), axis=0)
        newest, oldest = slice(_SHIFT_DAYS, -_SHIFT_LAG_DAYS), slice(0, -waiting)
        with np.errstate(invalid="ignore", divide="ignore"):
            shift = (totals[newest] - totals[oldest]) / (counts[newest] - counts[oldest])
        return np.nan_to_num(carry_forward(shift)[0]).reshape(-1, len(_SHIFTED))[:hours]
