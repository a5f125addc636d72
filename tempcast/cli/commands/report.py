from pathlib import Path
from typing import Annotated

import typer

from tempcast.cli import session
from tempcast.cli.options import AllSitesOption, BacktestOption, FromOption, SiteOption, ToOption
lazy from tempcast.jobs import report as job


def report(
    site: SiteOption = None,
    out: Annotated[Path | None, typer.Option(help="The HTML file, or with --all-sites the folder.")] = None,
    start: FromOption = None,
    end: ToOption = None,
    figures: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Also write each chart as SVG, with its data as CSV.")
    ] = None,
    backtest: BacktestOption = False,
    all_sites: AllSitesOption = False,
) -> None:
    """Write a page with the forecast and its track record.

    With --from or --to it is a statement of how right that period's forecasts were. The page opens offline. Its path
    is printed; by default it goes in the reports folder beside the store.
    """
    with session.workspace() as workspace:
        print(
            job.report(
                workspace, site, out, backtest=backtest, all_sites=all_sites, start=start, end=end, figures=figures
            )
        )
