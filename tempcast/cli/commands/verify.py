import logging
from enum import StrEnum
from typing import Annotated

import typer

from tempcast.cli import session
from tempcast.cli.options import BacktestOption, Format, FormatOption, FromOption, ModelsOption, SiteOption, ToOption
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
    site: SiteOption = None,
    model: ModelsOption = None,
    start: FromOption = None,
    end: ToOption = None,
    by: Annotated[By | None, typer.Option(case_sensitive=False, help="Also cut the scores this way.")] = None,
    backtest: BacktestOption = False,
    format: FormatOption = Format.table,
) -> None:
    """Score the stored forecasts against what happened.

    --from and --to select by issue time.
    """
    with session.workspace() as workspace:
        verification = job.verify(workspace, workspace.site(site), model or (), start, end, by=by, backtest=backtest)
    unit = workspace.settings.unit
    if format is Format.table:
        show_scores(verification, unit)
        return
    write_data(scores_frame(verification), format)
    if not verification.cards:
        log.info(verdict.nothing_to_score(verification))
    for warning in verdict.drift_warnings(verification, unit):
        log.warning(warning)
