"""The RMSE of the seven tuned models on the seven history sites: python -m benchmarks.neural"""

from typing import Annotated, Any

import numpy as np
import typer
from joblib import Parallel, delayed

from benchmarks.protocol import Task, history_tasks, markdown, neural_models, observed, rmse
from tempcast.core.forecast import Run
from tempcast.engine.fitting import fit_version
from tempcast.engine.predicting import forecast_from
from tempcast.verification.tally import WEEK


def score(task: Task, model: str, options: dict[str, Any], weeks_before: int = 0, updated: bool = False) -> float:
    """Train so many weeks before the test, and update after each of them or not at all."""
    first = task.test_from - weeks_before * WEEK
    trained = fit_version(task.record.until(first), model, options, task.hours)
    for week in range(1, weeks_before + 1) if updated else ():
        trained = fit_version(task.record.until(first + week * WEEK), model, options, task.hours, trained)
    forecasts = forecast_from(trained, task.record, task.issued, Run(model, "backtest"))
    return rmse(forecasts.t2m, observed(task, forecasts))


def main(
    jobs: Annotated[int, typer.Option(min=1, help="Models to train at once.")] = 1,
    tuning: Annotated[bool, typer.Option(help="Score the year before the test, as all tuning must.")] = False,
) -> None:
    tasks = history_tasks(tuning=tuning)
    entries: dict[str, tuple[Any, ...]] = {f"`{model}`": (model, {}) for model in neural_models()}
    entries |= {
        "no network": ("dual", {"network": False}),
        "`dual`, trained 26 weeks earlier": ("dual", {}, 26),
        "the same, then updated weekly": ("dual", {}, 26, True),
        "`persistence`": ("persistence", {}),
    }
    rows = []
    for label, entry in entries.items():
        scores = Parallel(jobs)(delayed(score)(task, *entry) for task in tasks)
        rows.append([label, *scores, f"{np.mean(scores):.3f}"])
    print(markdown(["RMSE, °C", *(task.name for task in tasks), "Mean"], rows))


if __name__ == "__main__":
    typer.run(main)
