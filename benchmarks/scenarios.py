"""Whether the scenarios' sums over many hours have honest ranges: `python -m benchmarks.scenarios`."""

import numpy as np
import typer

from benchmarks.protocol import Task, guided_tasks, history_tasks, markdown, young_tasks
from tempcast.core.arrays import Floats, known_mean
from tempcast.core.clock import DAY
from tempcast.engine.predicting import Forecaster
from tempcast.engine.training import train_model

HOURS = 2 * DAY
_MOST_MISSING = 0.1  # of the hours, for a mean to count


def ranks(task: Task) -> Floats:
    """(forecasts, 3) the share of scenarios below what came: of two days' mean, the second day's, and an hour's."""
    days = (task.issued - task.test_from) // DAY
    terms, found = days // task.retrain_every if task.retrain_every else np.zeros_like(days), []
    for term in np.unique(terms):
        issued = task.issued[terms == term]
        trained = train_model(task.record.until(int(issued[0])), "auto", {}, HOURS)
        draft = Forecaster.of(trained).draft(task.record, issued, HOURS)
        for rows, ensemble in draft.ensembles:
            errors = ensemble.members(slice(HOURS)) - task.record.history.t2m_at(draft.cases.valid[rows])[:, :, None]
            found.append(np.column_stack([_rank(part) for part in (errors, errors[:, DAY:], errors[:, DAY:][:, :1])]))
    return np.concatenate(found)


def _rank(errors: Floats) -> Floats:
    counts = np.isnan(errors[:, :, 0]).mean(axis=1) <= _MOST_MISSING
    return np.where(counts, (known_mean(errors, axis=1) < 0).mean(axis=1), np.nan)


def row(name: str, found: Floats) -> list[object]:
    holds = known_mean(np.where(np.isnan(found), np.nan, (found >= 0.1) & (found <= 0.9)), axis=0)
    return [name, int(np.isfinite(found[:, 0]).sum()), *(f"{share:.1%}" for share in holds)]


def main(tuning: bool = False) -> None:
    """--tuning scores the time before the test periods."""
    groups = {"history sites": history_tasks(tuning=tuning), "guided sites": guided_tasks(tuning=tuning)}
    rows = []
    for group, tasks in (groups | ({} if tuning else {"young sites": young_tasks()})).items():
        found = [ranks(task) for task in tasks]
        rows += [row(task.name, each) for task, each in zip(tasks, found, strict=True)]
        rows.append(row(f"**All {group}**", np.concatenate(found)))
    print(markdown(["Site", "Forecasts", "Two-day mean", "Second day's mean", "Hour 25"], rows))


if __name__ == "__main__":
    typer.run(main)
