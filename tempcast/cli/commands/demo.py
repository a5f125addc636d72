from pathlib import Path
from typing import Annotated

import typer

from tempcast.cli import session
lazy from tempcast.jobs.demo import demo_workspace, replay_season, train_and_forecast
lazy from tempcast.jobs.report import report
lazy from tempcast.jobs.verify import Selection, verify
lazy from tempcast.reports.terminal.console import console
lazy from tempcast.reports.terminal.forecast import show_forecast
lazy from tempcast.reports.terminal.scores import show_scores

_NEXT = """Now try your own place:
  tempcast fetch --place "Paris, Texas"
  tempcast forecast"""


def demo(out: Annotated[Path, typer.Option(help="Where the report goes.")] = Path("tempcast-demo.html")) -> None:
    """Run the main job on example data. Needs no network and leaves your store alone."""
    settings = session.settings()
    with demo_workspace(settings) as workspace:
        show_forecast(console(), train_and_forecast(workspace), settings.unit, None, hourly=False)
        print(flush=True)
        replay_season(workspace)
        show_scores(verify(workspace, [workspace.site()], Selection(backtest=True)), settings.unit, tables=False)
        print(f"\nThe report, with the tables and charts, is in {report(workspace, out=out, backtest=True)}.")
    print(f"\n{_NEXT}")
