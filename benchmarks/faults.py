"""Seeded faults of sensors and guidance. Each gives a record with the fault, and one with those values missing."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.random import Generator

from tempcast.core.arrays import Floats
from tempcast.core.clock import HOUR, Hour
from tempcast.core.record import Record

type Spoil = Callable[[Floats, Generator], Floats]


@dataclass(frozen=True)
class Spoilt:
    faulty: Record
    missing: Record
    size: float  # °C, the mean error of the faulty values


def offset(t2m: Floats, random: Generator) -> Floats:
    size = random.uniform(5, 10) if random.random() < 0.35 else random.uniform(10, 20)
    return t2m + random.choice([-1, 1]) * size


def fahrenheit(t2m: Floats, random: Generator) -> Floats:
    return t2m * 1.8 + 32


def repeated(t2m: Floats, random: Generator) -> Floats:
    return np.full_like(t2m, t2m[0])


def broken(t2m: Floats, random: Generator) -> Floats:
    return np.full_like(t2m, random.choice([-40, -30, 50, 85]))


def indoors(t2m: Floats, random: Generator) -> Floats:
    heating = random.uniform(0, 1) * np.sin(2 * np.pi * (np.arange(len(t2m)) / 24 + random.random()))
    return (random.uniform(18, 24) + heating + random.normal(0, 0.15, len(t2m))).round(1)


def of_sensor(spoil: Spoil, record: Record, first: Hour, last: Hour, random: Generator) -> Spoilt | None:
    """`spoil` is also given the last sound reading, at the start."""
    true = record.history.t2m_at(np.arange(first - 1, last + 1))
    return _with_readings(record, first, spoil(true, random)[1:]) if np.isfinite(true[[0, 1, -1]]).all() else None


def wrong_clock(record: Record, first: Hour, last: Hour, random: Generator) -> Spoilt | None:
    return _with_readings(record, first, record.history.t2m_at(np.arange(first, last + 1) - 12))


def _with_readings(record: Record, first: Hour, t2m: Floats) -> Spoilt | None:
    faulty, missing = (record.history.until(record.history.end) for _ in range(2))
    rows = slice(first - faulty.start, first - faulty.start + len(t2m))
    errors = t2m - faulty["t2m"][rows]
    if np.isnan(errors[-1]):
        return None
    faulty.values[rows, 0] += errors
    faulty.values[rows, 0] = faulty.values[rows, 0].round(2)
    missing.values[rows] = np.nan
    return Spoilt(replace(record, history=faulty), replace(record, history=missing), float(np.nanmean(np.abs(errors))))


def of_guidance(
    spoil: Spoil, record: Record, first: Hour, last: Hour, random: Generator, *, one_model: bool = False
) -> Spoilt | None:
    """Spoil what arrived in these hours."""
    guidance = record.guidance
    rows = (guidance.known_at > (first - 1) * HOUR) & (guidance.known_at <= last * HOUR)
    if not rows.any() or (one_model and len(guidance.models) < 2):
        return None
    if one_model:
        rows &= guidance.model == random.choice(np.unique(guidance.model[rows]))
    values = guidance.values.copy()
    values[rows, 0] = spoil(values[rows, 0], random)
    size = float(np.abs(values[rows, 0] - guidance.values[rows, 0]).mean())
    faulty = replace(guidance, values=values)
    return Spoilt(replace(record, guidance=faulty), replace(record, guidance=guidance.where(~rows)), size)


@dataclass(frozen=True)
class Fault:
    name: str
    inject: Callable[[Record, Hour, Hour, Generator], Spoilt | None]
    always_gross: bool = False  # flat or in another unit, whatever its size
    of_guidance: bool = False


FAULTS = (
    Fault("sensor: offset", partial(of_sensor, offset)),
    Fault("sensor: indoors", partial(of_sensor, indoors)),
    Fault("sensor: broken probe", partial(of_sensor, broken), always_gross=True),
    Fault("sensor: repeats", partial(of_sensor, repeated), always_gross=True),
    Fault("sensor: °F", partial(of_sensor, fahrenheit), always_gross=True),
    Fault("sensor: clock 12 h fast", wrong_clock),
    Fault("guidance: offset", partial(of_guidance, offset), of_guidance=True),
    Fault("guidance: one model's offset", partial(of_guidance, offset, one_model=True), of_guidance=True),
    Fault("guidance: °F", partial(of_guidance, fahrenheit), always_gross=True, of_guidance=True),
    Fault("guidance: flat", partial(of_guidance, repeated), always_gross=True, of_guidance=True),
)
