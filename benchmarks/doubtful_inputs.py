"""Seeded faults at every shared site, and what doubt costs real weather: `python -m benchmarks.doubtful_inputs`."""

import pickle
import zlib
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import typer
from numpy.random import Generator

from benchmarks.faults import FAULTS, Fault
from benchmarks.protocol import (
    Task,
    guided_tasks,
    history_tasks,
    markdown,
    young_tasks,
)
from tempcast.core.arrays import Floats, Ints
from tempcast.core.cases import LONGEST_HORIZON
from tempcast.core.clock import DAY, Hour
from tempcast.core.guidance import Guidance
from tempcast.core.record import GUIDANCE_LEAD_IN, LEAD_IN, Record
from tempcast.core.version import Trained
from tempcast.engine.fitting import fit_version
from tempcast.engine.predicting import Forecaster

SHORTEST, LONGEST = 2, 48  # hours that a fault has lasted when the forecast is made
RECOVERY = 3  # sound readings after a fault
GROSS, MODERATE, SMALL = "gross", "5 to 10 °C", "under 5 °C"


@dataclass(frozen=True)
class Trial:
    size: str
    close: bool  # the next 12 hours are within 1 °C of the forecast made with those values missing
    told: bool
    recovered: bool


def unguided(task: Task) -> Task:
    return replace(task, record=replace(task.record, guidance=Guidance.none()))


def trained_once(task: Task, cache: Path | None) -> Trained:
    path = cache and cache / f"{task.name}-{task.test_from}-{len(task.record.guidance)}.pickle"
    if path and path.exists():
        cached: Trained = pickle.loads(path.read_bytes())
        return cached
    trained = fit_version(task.record.until(task.test_from), "auto", {}, 48)
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(trained))
    return trained


def trial(task: Task, forecaster: Forecaster, fault: Fault, random: Generator) -> Trial | None:
    """One fault at a random time, judged from no more data than a live forecast reads."""
    hour = int(random.integers(task.test_from + LONGEST, task.issued[-1]))
    first = hour + 1 - int(random.integers(SHORTEST, LONGEST + 1))
    history, guidance = task.record.history, task.record.guidance
    read = replace(
        task.record,
        history=history.between(max(history.start, hour - forecaster.lineup.window - LEAD_IN), hour + RECOVERY),
        guidance=guidance.where(
            (guidance.valid >= hour - GUIDANCE_LEAD_IN) & (guidance.valid < hour + LONGEST_HORIZON)
        ),
    )
    if not (spoilt := fault.inject(read, first, hour, random)):
        return None
    faulty = spoilt.faulty.until(hour)

    def next_hours(record: Record) -> Floats:
        return forecaster.draft(record, np.array([hour]), 48).prediction.mean[0, :12]

    later = [] if fault.of_guidance else spoilt.faulty.set_aside()
    return Trial(
        GROSS if fault.always_gross or spoilt.size >= 10 else MODERATE if spoilt.size >= 5 else SMALL,
        close=bool(np.abs(next_hours(faulty) - next_hours(spoilt.missing.until(hour))).max() <= 1),
        told=any(bool(doubt.model) == fault.of_guidance for doubt in faulty.recent_doubts(hour)),
        recovered=all(doubt.last < hour + RECOVERY for doubt in later),
    )


def fault_table(tasks: list[Task], count: int, seed: int, cache: Path | None) -> str:
    found = defaultdict[tuple[str, str], list[Trial]](list)
    for task in tasks:
        forecaster = Forecaster.of(trained_once(task, cache))
        random = np.random.default_rng([seed, zlib.crc32(task.name.encode())])
        for fault in (fault for fault in FAULTS if len(task.record.guidance) or not fault.of_guidance):
            for each in filter(None, (trial(task, forecaster, fault, random) for _ in range(count))):
                found[each.size, fault.name].append(each)
                found[each.size, "**all**"].append(each)
    rows = []
    for size in (GROSS, MODERATE, SMALL):
        for name in (*(fault.name for fault in FAULTS), "**all**"):
            if trials := found[size, name]:
                shares = np.mean([(one.close and one.told, one.close, one.told, one.recovered) for one in trials], 0)
                rows.append([size, name, len(trials), *(f"{share:.1%}" for share in shares)])
    return markdown(["Size", "Fault", "Trials", "Both", "Within 1 °C", "Says so", "Trusted 3 h after"], rows)


def hours_doubted(record: Record, since: Hour) -> tuple[Ints, Ints]:
    """The readings that stay set aside, and those that were set aside while they were the newest."""
    observed = record.history.observed[record.history.observed >= since]
    at_the_time = np.zeros(len(observed), bool)
    for doubt in (doubt for doubt in record.verdict.doubts if not doubt.model):
        at_the_time |= (observed >= doubt.noticed) & (observed <= doubt.last)
    return np.intersect1d(observed, record.hours_set_aside), observed[at_the_time]


def real_weather_table(tasks: list[Task]) -> str:
    rows = []
    for task in tasks:
        record, history = task.record.until(task.issued[-1] + task.hours), task.record.history
        doubted = hours_doubted(record, task.test_from)
        counts = [count for hours in doubted for count in (len(hours), int((history.t2m_at(hours) <= 0).sum()))]
        of_guidance = sum(bool(doubt.model) and doubt.noticed >= task.test_from for doubt in record.verdict.doubts)
        rows.append([task.name, int((record.history.observed >= task.test_from).sum()), *counts, of_guidance])
    totals = [sum(column) for column in list(zip(*rows, strict=True))[1:]]
    headers = ["Site", "Hours", "Set aside", "Of them frost", "Doubted at the time", "Of them frost", "Guidance doubts"]
    return markdown(headers, [*rows, ["**all**", *totals]])


def hollow_table(tasks: list[Task], seed: int) -> str:
    """On a third of the nights the site runs 3 to 7 °C colder. The cold comes and goes within one to four hours."""
    rows, random = [], np.random.default_rng(seed)
    for task in tasks:
        history = task.record.history.until(task.record.history.end)
        night, hour = np.divmod(history.hours + task.record.site.solar_offset - 18, DAY)
        night -= night[0]
        depth = (random.uniform(3, 7, night[-1] + 1) * (random.random(night[-1] + 1) < 1 / 3))[night]
        ramp = random.integers(1, 5, night[-1] + 1)[night]
        cooling = depth * np.clip(np.minimum(hour + 1, 14 - hour) / ramp, 0, 1)
        history["t2m"][:] -= cooling.round(1)
        cold = history.hours[(cooling > 0) & (history.hours >= task.test_from)]
        doubted = hours_doubted(replace(task.record, history=history), task.test_from)
        rows.append([task.name, len(cold), *(int(np.isin(hours, cold).sum()) for hours in doubted)])
    return markdown(["Site", "Hours in the hollow's cold", "Set aside", "Doubted at the time"], rows)


def main(trials: int = 30, seed: int = 0, tuning: bool = False, cache: Path | None = None) -> None:
    """--trials of each fault at each old guided site, and a third as many elsewhere. --cache keeps trained models."""
    guided, history = guided_tasks(tuning=tuning), history_tasks(tuning=tuning)
    young = [] if tuning else young_tasks()
    print(real_weather_table([*guided, *young, *history]), hollow_table([*guided, *young], seed), sep="\n", flush=True)
    for title, tasks, count in (
        ("Guided sites", guided, trials),
        ("Young guided sites", young, trials // 3),
        ("History only", [*history, *map(unguided, young)], trials // 3),
    ):
        print(f"{title}\n\n{fault_table(tasks, count, seed, cache)}", flush=True)


if __name__ == "__main__":
    typer.run(main)
