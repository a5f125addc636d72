"""Judging a site's inputs: first each weather model, then the readings against the guidance that is left."""

from dataclasses import dataclass

import numpy as np

from tempcast.core.doubtful_guidance import doubtful_guidance
from tempcast.core.doubtful_readings import doubtful_readings
from tempcast.core.doubts import Doubt
from tempcast.core.guidance import Guidance
from tempcast.core.history import History
from tempcast.core.witnesses import Witnesses, usual


@dataclass(frozen=True)
class Verdict:
    doubts: list[Doubt]
    guidance: Guidance  # which passes over its doubtful values
    by_guidance: History  # the temperatures that the guidance expected the site to read


def judge(readings: History, guidance: Guidance, solar_offset: int, *, measured: bool) -> Verdict:
    """Only readings that were `measured` can have a sensor's faults."""
    climate = usual(readings["t2m"])
    guidance, doubts = doubtful_guidance(guidance, readings, climate)
    witnesses = Witnesses.of(readings, climate, guidance)
    if measured:
        doubts += doubtful_readings(readings, witnesses, solar_offset)
    by_guidance = np.where(np.isnan(witnesses.guidance), np.nan, witnesses.expected)
    return Verdict(doubts, guidance, History.of(readings.hours, {"t2m": by_guidance}))
