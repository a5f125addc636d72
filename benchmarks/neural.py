"""The RMSE of the seven tuned models: python -m benchmarks.neural"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import typer
from joblib import Parallel, delayed

from benchmarks.protocol import WEEK, Task, guided_tasks, history_tasks, markdown, neural_models, observed, rmse
from tempcast.core.forecast import DEFAULT_HOURS, Run
from tempcast.engine.fitting import fit_version
from tempcast.engine.predicting import forecast_from


@dataclass(frozen=True)
class Entry:
    model: str
    options: Mapping[str, Any] = frozendict()
    weeks_before: int = 0  # it is trained so long before the test
    updated: bool = False  # after each of those weeks

    def score(self, task: Task) -> float:
        first = task.test_from - self.weeks_before * WEEK
        trained = None
        for until in range(first, task.test_from + 1, WEEK) if self.updated else [first]:
            trained = fit_version(task.record.until(until), self.model, self.options, DEFAULT_HOURS, trained)
        assert trained
        forecasts = forecast_from(trained, task.record, task.issued, Run(self.model, "backtest"), task.hours)
        return rmse(forecasts.t2m, observed(task, forecasts))


WITH_GUIDANCE = {
    "`dual`, `guidance=false`": Entry("dual", {"guidance": False}),
    "`auto`": Entry("auto"),
    "`auto`, `members=dual`": Entry("auto", {"members": "dual"}),
}
ON_HISTORY = {
    "`dual`, trained 26 weeks earlier": Entry("dual", weeks_before=26),
    "the same, then updated weekly": Entry("dual", weeks_before=26, updated=True),
    "`persistence`": Entry("persistence"),
}


def main(
    guided: Annotated[bool, typer.Option(help="Score the two sites with guidance, not the seven without.")] = False,
    jobs: Annotated[int, typer.Option(min=1, help="Models to train at once.")] = 1,
    tuning: Annotated[bool, typer.Option(help="Score the time before the test, as all tuning must.")] = False,
) -> None:
    tasks = (guided_tasks if guided else history_tasks)(tuning=tuning)
    entries = {f"`{model}`": Entry(model) for model in neural_models()}
    entries |= {"no network": Entry("dual", {"network": False})} | (WITH_GUIDANCE if guided else ON_HISTORY)
    rows = []
    for label, entry in entries.items():
        scores = Parallel(jobs)(delayed(entry.score)(task) for task in tasks)
        rows.append([label, *(f"{score:.3f}" for score in (*scores, np.mean(scores)))])
    print(markdown(["RMSE, °C", *(task.name for task in tasks), "Mean"], rows))


if __name__ == "__main__":
    typer.run(main)
