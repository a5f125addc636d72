from pathlib import Path
from typing import Annotated

import typer

from tempcast.cli import session


def demo(out: Annotated[Path, typer.Option(help="Where the report goes.")] = Path("tempcast-demo.html")) -> None:
    """Run the main job on example data. Needs no network and leaves your store alone."""
    from tempcast.jobs.demo import demo_workspace, replay_season, train_and_forecast
    from tempcast.jobs.report import report
    from tempcast.jobs.verify import verify
    from tempcast.reports.terminal.console import console
    from tempcast.reports.terminal.forecast import show_forecast
    from tempcast.reports.terminal.scores import show_scores

    settings = session.settings()
    with demo_workspace(settings) as workspace:
        show_forecast(console(), train_and_forecast(workspace), settings.unit, None)
        print(flush=True)
        replay_season(workspace)
        show_scores(verify(workspace, workspace.site(), backtest=True), settings.unit)
        print(f"\nThe report is in {report(workspace, out=out, backtest=True)}.")
    print("Now try your own place: tempcast fetch --place NAME, then tempcast forecast.")
