"""The onset of frost, and the error of the night's low as the night goes on: `python -m benchmarks.nights`."""

from collections.abc import Iterator

import numpy as np

from benchmarks.protocol import Task, guided_tasks, history_tasks, markdown
from tempcast.core.arrays import Floats, Ints
from tempcast.core.periods import LOW
from tempcast.core.site import Thresholds
from tempcast.engine.predicting import Forecaster
from tempcast.engine.training import train_model

FROST = {"new_york": 0, "budva": 7, "beijing": 0, "chicago": 0, "munich": 0, "seattle": 0, "canberra": 0}
HOURS_INTO_THE_NIGHT = (-1, 3, 7)  # 18:00, 22:00 and 02:00 in solar time


def lows(forecaster: Forecaster, task: Task, starts: Ints, into: int) -> np.ndarray:
    """The forecast for what is left of each night."""
    draft, thresholds = forecaster.draft(task.record, starts + into, 48), Thresholds(FROST[task.name])
    parts = [ensemble.extremes(LOW, slice(0, LOW.length - 1 - into), thresholds) for _, ensemble in draft.ensembles]
    return np.sort(np.concatenate(parts), order="issued")


def measure(task: Task) -> tuple[list[object], Ints]:
    """A row with the errors; and how many nights had an onset, froze, and froze before their onset."""
    record = task.record
    forecaster = Forecaster.of(train_model(record.until(task.test_from), "auto", {}, 48))
    starts = np.array(LOW.starts(task.test_from + 1, int(task.issued[-1]), record.site.solar_offset))
    starts = starts[np.isfinite(record.history.t2m_at(LOW.hours(starts))).all(axis=1)]
    readings = record.history.t2m_at(LOW.hours(starts))
    forecasts = [lows(forecaster, task, starts, into) for into in HOURS_INTO_THE_NIGHT]

    def error(forecast: Floats, into: int) -> float:
        so_far = readings[:, : into + 1].min(axis=1, initial=np.inf)
        return float(np.abs(np.minimum(forecast, so_far) - readings.min(axis=1)).mean())

    frozen, evening = readings <= FROST[task.name], forecasts[0]
    warned = evening["onset"] <= evening["end"]
    froze = warned & frozen.any(axis=1)
    early = froze & (starts + frozen.argmax(axis=1) < evening["onset"])
    errors = (error(each["t2m"], into) for each, into in zip(forecasts, HOURS_INTO_THE_NIGHT, strict=True))
    return [task.name, len(starts), *errors], np.array([warned.sum(), froze.sum(), early.sum()])


def tasks() -> Iterator[Task]:
    return (task for task in (*guided_tasks(), *history_tasks()) if task.name in FROST)


def main() -> None:
    rows, counts = zip(*map(measure, tasks()), strict=True)
    print(markdown(["Mean absolute error of the low, °C", "Nights", "18:00", "22:00", "02:00"], rows))
    named = zip([*(row[0] for row in rows), "all"], [*counts, np.sum(counts, axis=0)], strict=True)
    shares = (
        [name, warned, froze, early, f"{early / max(warned, 1):.0%}", f"{early / max(froze, 1):.0%}"]
        for name, (warned, froze, early) in named
    )
    print(markdown(["", "Nights with an onset", "Froze", "Before the onset", "Of all", "Of those that froze"], shares))


if __name__ == "__main__":
    main()
