from pathlib import Path
from typing import Annotated

import typer

from tempcast.cli import session


def demo(out: Annotated[Path, typer.Option(help="Where the report goes.")] = Path("tempcast-demo.html")) -> None:
    """Run the main job on example data. Needs no network and leaves your store alone."""
    from tempcast.reports.console import console
    from tempcast.reports.forecast import show_forecast
    from tempcast.reports.html.publishing import report
    from tempcast.reports.scores import show_scores
    from tempcast.workflows.demo import demo_workspace, replay_season, train_and_forecast
    from tempcast.workflows.verify import verify

    settings = session.settings()
    with demo_workspace(settings) as workspace:
        show_forecast(console(), train_and_forecast(workspace), settings.unit, None)
        print(flush=True)
        replay_season(workspace)
        show_scores(verify(workspace, backtest=True), settings.unit)
        print(f"\nThe report is in {report(workspace, out=out, backtest=True)}.")
    print("Now try your own place: tempcast fetch --place NAME, then tempcast forecast.")
