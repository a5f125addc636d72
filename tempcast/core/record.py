"""Everything known about a site over a span, and the two views of it: truth for outcomes, inputs for models."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from tempcast.core import quality
from tempcast.core.arrays import Floats, carry_forward
from tempcast.core.clock import DAY, HOUR, Hour
from tempcast.core.guidance import Guidance
from tempcast.core.history import VARIABLES, History
from tempcast.core.site import Site

REANALYSIS_DELAY = 5 * DAY
_SHIFT_DAYS = 28
_SHIFT_LAG_DAYS = REANALYSIS_DELAY // DAY + 1
_SHIFTED = [VARIABLES.index(variable) for variable in ("t2m", "d2m", "sp")]

# Reading this many hours before a span makes its truth and inputs equal to those cut from the whole series.
LEAD_IN = (_SHIFT_DAYS + _SHIFT_LAG_DAYS + 1) * DAY + quality.REACH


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
        truth = self._screened(self.history, quality.REACH)
        if len(self.prompt):
            prompt = self._shifted_prompt(quality.REACH)
            stands_in = np.isnan(truth["t2m"]) & ~np.isnan(prompt["t2m"])
            truth.values[stands_in] = prompt.values[stands_in]
            truth.provisional[stands_in] = True
        return truth

    def inputs(self, foresight: int) -> History:
        """What models read, each value screened with at most `foresight` later hours."""
        inputs = self._screened(self.history, foresight)
        if len(self.prompt):
            covered = inputs.hours >= self.prompt.start
            inputs.values[covered] = self._shifted_prompt(foresight).values[covered]
        return inputs

    def _has_prompt_at(self, hour: Hour) -> bool:
        return len(self.prompt) > 0 and self.prompt.start <= hour

    def _screened(self, series: History, foresight: int) -> History:
        """The series over the record's whole span, without flagged values and excluded periods."""
        present = [part for part in (self.history, self.prompt) if len(part)] or [series]
        aligned = series.between(min(part.start for part in present), max(part.end for part in present))
        for first, last in self.site.excluded:
            aligned.values[(aligned.hours >= first) & (aligned.hours <= last)] = np.nan
        return quality.screened(aligned, foresight)

    def _shifted_prompt(self, foresight: int) -> History:
        prompt = self._screened(self.prompt, foresight)
        prompt.values[:, _SHIFTED] += self._shift
        return prompt

    @cached_property
    def _shift(self) -> Floats:
        """The mean of final minus prompt at each hour of day, over the weeks whose final values had arrived."""
        difference = (self._screened(self.history, 0).values - self._screened(self.prompt, 0).values)[:, _SHIFTED]
        hours, waiting = len(difference), _SHIFT_DAYS + _SHIFT_LAG_DAYS
        padded = np.pad(difference, ((waiting * DAY, -hours % DAY), (0, 0)), constant_values=np.nan)
        by_day = padded.reshape(-1, DAY, len(_SHIFTED))
        totals, counts = np.nancumsum(by_day, axis=0), np.cumsum(~np.isnan(by_day), axis=0)
        newest, oldest = slice(_SHIFT_DAYS, -_SHIFT_LAG_DAYS), slice(0, -waiting)
        with np.errstate(invalid="ignore", divide="ignore"):
            shift = (totals[newest] - totals[oldest]) / (counts[newest] - counts[oldest])
        return np.nan_to_num(carry_forward(shift)[0]).reshape(-1, len(_SHIFTED))[:hours]
