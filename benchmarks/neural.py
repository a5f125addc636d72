"""The RMSE of the seven tuned models on the seven history sites: python -m benchmarks.neural"""

from typing import Annotated, Any

import numpy as np
import typer
from joblib import Parallel, delayed

from benchmarks.protocol import Task, history_tasks, markdown, observed, rmse
from tempcast.core.forecast import Run
from tempcast.plugin.registry import installed
from tempcast.workflows.fitting import fit_version
from tempcast.workflows.predicting import forecast_from


def score(task: Task, model: str, options: dict[str, Any]) -> float:
    trained = fit_version(task.record.until(task.test_from), model, options, task.hours)
    forecasts = forecast_from(trained, task.record, task.issued, Run(model, "backtest"))
    return rmse(forecasts.t2m, observed(task, forecasts))


def main(
    jobs: Annotated[int, typer.Option(min=1, help="Models to train at once.")] = 1,
    tuning: Annotated[bool, typer.Option(help="Score the year before the test, as all tuning must.")] = False,
) -> None:
    tasks = history_tasks(tuning=tuning)
    neural = [spec.name for spec in installed().models.values() if spec.target.startswith("tempcast_neural.")]
    entries: dict[str, tuple[str, dict[str, Any]]] = {f"`{model}`": (model, {}) for model in neural}
    entries |= {"no network": ("dual", {"network": False}), "`persistence`": ("persistence", {})}
    rows = []
    for label, entry in entries.items():
        scores = Parallel(jobs)(delayed(score)(task, *entry) for task in tasks)
        rows.append([label, *scores, f"{np.mean(scores):.3f}"])
    print(markdown(["RMSE, °C", *(task.name for task in tasks), "Mean"], rows))


if __name__ == "__main__":
    typer.run(main)
