"""Judging a site's inputs: first each weather model, then the readings against the guidance that is left."""

from dataclasses import dataclass, replace

import numpy as np

from tempcast.core.clock import Hour
from tempcast.core.doubts.doubt import NEVER, Doubt
from tempcast.core.doubts.guidance import doubtful_guidance
from tempcast.core.doubts.readings import Readings
from tempcast.core.doubts.steps import steps
from tempcast.core.doubts.stillness import indoors, repeats
from tempcast.core.doubts.witnesses import Witnesses, usual
from tempcast.core.doubts.wrong_clock import wrong_clock
from tempcast.core.guidance import Guidance
from tempcast.core.history import History


@dataclass(frozen=True)
class Verdict:
    doubts: list[Doubt]
    guidance: Guidance  # which passes over its doubtful values
    by_guidance: History  # the temperatures that the guidance expected the site to read


def judge(history: History, guidance: Guidance, solar_offset: int, *, measured: bool) -> Verdict:
    """Only a history that was `measured` can have a sensor's faults."""
    climate = usual(history["t2m"])
    guidance, doubts = doubtful_guidance(guidance, history, climate)
    witnesses = Witnesses.of(history, climate, guidance)
    if measured and len(history.observed):
        doubts += _doubtful_readings(history, witnesses, solar_offset)
    by_guidance = np.where(np.isnan(witnesses.guidance), np.nan, witnesses.expected)
    return Verdict(doubts, guidance, History.of(history.hours, {"t2m": by_guidance}))


def _doubtful_readings(history: History, witnesses: Witnesses, solar_offset: int) -> list[Doubt]:
    readings = Readings.of(history, witnesses)
    found = [*repeats(readings), *indoors(readings)]
    found += steps(readings, witnesses, faulty={doubt.last for doubt in found})
    faulty = {doubt.last for doubt in found if doubt.cleared == NEVER}
    found += wrong_clock(readings, witnesses, solar_offset, faulty)

    def once_read(hour: Hour) -> Hour:
        return hour if hour == NEVER else hour + int(history.late[hour - history.start])

    return [replace(doubt, noticed=once_read(doubt.noticed), cleared=once_read(doubt.cleared)) for doubt in found]
