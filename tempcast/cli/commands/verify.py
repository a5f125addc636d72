import logging
from enum import StrEnum
from typing import Annotated

import typer

from tempcast.cli import session
from tempcast.cli.options import AllSitesOption, BacktestOption, Format, FormatOption, FromOption, ToOption
lazy from tempcast.cli.output import write_data
lazy from tempcast.jobs import verify as job
lazy from tempcast.reports import verdict
lazy from tempcast.reports.data.frames import scores_frame
lazy from tempcast.reports.terminal.scores import show_scores

log = logging.getLogger(__name__)


class By(StrEnum):
    lead = "lead"
    hour = "hour"
    month = "month"
    season = "season"


def verify(
    site: Annotated[
        list[str] | None, typer.Option("--site", help="May be repeated. Optional while the store holds one.")
    ] = None,
    all_sites: AllSitesOption = False,
    model: Annotated[
        list[str] | None, typer.Option("--model", help="One of ours, a rival or a weather model. May be repeated.")
    ] = None,
    guidance: Annotated[bool, typer.Option("--guidance", help="Also score each weather model.")] = False,
    start: FromOption = None,
    end: ToOption = None,
    by: Annotated[By | None, typer.Option(case_sensitive=False, help="Also cut the scores this way.")] = None,
    backtest: BacktestOption = False,
    every_forecast: Annotated[
        bool, typer.Option("--every-forecast", help="Count all that `hourly` made, not one round a day.")
    ] = False,
    format: FormatOption = Format.table,
) -> None:
    """Score the stored forecasts against what happened.

    --from and --to select by issue time. Several sites are scored one by one, and together.
    """
    selection = job.Selection(model or (), start, end, by, backtest, guidance, every_forecast)
    with session.workspace() as workspace:
        pooled = job.verify(workspace, job.chosen_sites(workspace, site or (), all_sites), selection)
    unit = workspace.settings.unit
    if format is Format.table:
        show_scores(pooled, unit)
        return
    write_data(scores_frame(pooled), format)
    for verification in pooled.sites:
        where = f"{verification.site.name}: " if len(pooled.sites) > 1 else ""
        for note in verdict.left_out(verification) if verification.cards else [verdict.nothing_to_score(verification)]:
            log.info("%s%s", where, note)
        for warning in verdict.drift_warnings(verification, unit):
            log.warning("%s%s", where, warning)
