"""What `local` reads from a window of history: departures from the normal, summarised ever more coarsely with age."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tempcast.core.arrays import Floats, Ints, carry_forward, known_mean
from tempcast.core.climate import daily_mean, harmonics, normal_at
from tempcast.core.clock import DAY
from tempcast.plugin import Cases

WINDOW = 60 * DAY + 1
_WEEK = 7 * DAY


@dataclass(frozen=True)
class HistoryFeatures:
    first_guess: Floats  # (cases, leads) a forecast from fixed rules, which the regressions correct
    quick: Floats  # (cases, features) of the last two days
    slow: Floats  # (cases, features) of the last week
    staleness: Ints  # (cases,) hours since the last temperature


def describe(cases: Cases, climates: Mapping[str, Floats], *, seasonal: bool) -> HistoryFeatures:
    levels = {variable: _level(cases, variable, climate, seasonal) for variable, climate in climates.items()}

    def departures(variable: str, hours: int) -> tuple[Floats, Ints]:
        """Newest first. Over a gap the last departure fades."""
        normal = normal_at(climates[variable], cases.past_hours(hours)) + levels[variable]
        carried, age = carry_forward(cases.past(variable, hours) - normal, axis=1)
        faded = np.nan_to_num(carried * np.exp(age.astype(np.float32) / -DAY))
        return faded[:, ::-1], age[:, -1]

    warmth, staleness = departures("t2m", _WEEK)
    today, days = warmth[:, :DAY], warmth.reshape(len(cases), -1, DAY)
    temperature = cases.past("t2m", DAY)[:, ::-1]
    quick = [
        _means(warmth, 0, 1, 2, 3, 5, 7, 10, 13, 16, 19, 22, 24, 25),
        np.column_stack([today.max(axis=1), today.min(axis=1), np.abs(np.diff(today[:, :12])).mean(axis=1)]),
        (np.fmax.reduce(temperature, axis=1) - np.fmin.reduce(temperature, axis=1))[:, None],
    ]
    if "d2m" in climates:
        dryness = np.maximum(temperature - cases.past("d2m", DAY)[:, ::-1], 0)
        quick += [_means(departures("d2m", 48)[0], 0, 1, 3, 6, 12, 24, 48), np.sqrt(_means(dryness, 0, 1, 6, 24))]
    if "sp" in climates:
        pressure = departures("sp", 48)[0]
        quick += [pressure[:, :1], pressure[:, :1] - _means(pressure, 1, 2, 4, 7, 13, 19, 25, 48)]
    if {"u10", "v10"} <= climates.keys():
        east, north = (cases.past(variable, DAY)[:, ::-1] for variable in ("u10", "v10"))
        speed = np.hypot(east, north)
        quick += [_means(departures(variable, DAY)[0], 0, 1, 3, 6, 12, 24) for variable in ("u10", "v10")]
        quick += [_means(speed, 0, 3, 12, 24), _means(np.abs(east), 0, 6), _means(east * north / (speed + 0.5), 0, 6)]
    if "tp" in climates:
        quick.append(np.log1p(3 * _means(cases.past("tp", 72)[:, ::-1], 0, 3, 12, 24, 72)))
    cycle = days.mean(axis=1) - days.mean(axis=(1, 2))[:, None]
    slow = [_means(warmth, 25, 30, 36, 42, 48, 72, 120, 168), cycle @ harmonics(np.arange(DAY), DAY, 2)]

    normal = normal_at(climates["t2m"], cases.valid) + levels["t2m"]
    first_guess = normal + _fading_departure(today, cycle, cases.leads, 0.5 if seasonal else 1)
    return HistoryFeatures(first_guess.astype(np.float32), np.hstack(quick), np.hstack(slow), staleness)


def _fading_departure(today: Floats, cycle: Floats, leads: Ints, say: float) -> Floats:
    """Carry on the last day's mean, the shape of the last days (with that much `say`), and the newest hour."""
    mean, same_hour = today.mean(axis=1, keepdims=True), -leads % DAY
    yesterday = 0.4 * (1 - np.exp(-leads / 6)) * (today - mean - cycle)[:, same_hour]
    newest = today[:, :1] - mean - say * 0.65 * cycle[:, :1]
    departure: Floats = (
        mean * np.exp(-leads / 64)
        + say * (0.65 * cycle[:, same_hour] + yesterday)
        + newest * (0.6 * np.exp(-leads / 6) + 0.45 * np.exp(-leads / 40))
    )
    return departure


def _level(cases: Cases, variable: str, climate: Floats, seasonal: bool) -> Floats:
    """How far the normal should be moved toward the last weeks, (cases, 1).

    A climate without seasons follows the last fortnight in full. One with seasons follows the last two months in
    part, which takes up a warm or cold year.
    """
    blocks, length, share = (6, 10 * DAY, 0.3) if seasonal else (2, _WEEK, 1.0)
    means = np.column_stack([cases.past_mean(variable, length, before=block * length) for block in range(blocks)])
    middles = cases.issued[:, None] - length * np.arange(blocks) - length // 2
    return share * np.nan_to_num(known_mean(means - normal_at(daily_mean(climate), middles), axis=1))[:, None]


def _means(newest_first: Floats, *edges: int) -> Floats:
    return np.column_stack([known_mean(newest_first[:, start:end], axis=1) for start, end in pairwise(edges)])
