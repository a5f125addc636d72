"""Choosing what `export` writes, and reading it in pieces."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from tempcast.archive.served import is_fresh, is_served_stale, newest, ranked_runs
from tempcast.archive.workspace import Workspace
from tempcast.core.arrays import Floats
from tempcast.core.clock import DAY, When, current_hour, parse_period
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.forecast import DEFAULT_MODEL, Forecasts, Kind, Run
from tempcast.core.history import History
from tempcast.core.quality import REACH
from tempcast.core.scenarios import resample
from tempcast.core.site import Site
from tempcast.core.summary import Basis, Issued
from tempcast.reports.data.exports import extremes_frame, forecasts_frame, history_frame, scenarios_frame
from tempcast.reports.phrases import few, humidity_note
from tempcast.store import forecasts, servings

MOST_MEMBERS = 10_000
_HOURS_AT_ONCE = 100 * DAY  # of issue times

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Selection:
    models: Sequence[str] = ()
    backtest: bool = False
    latest: bool = False
    start: When | None = None
    end: When | None = None
    members: int | None = None  # of scenarios; None for all that the ensemble has


def export(workspace: Workspace, what: str, sites: Sequence[Site], selection: Selection) -> Iterator[pd.DataFrame]:
    """A table in pieces of bounded size. There is always at least one, if only for its columns."""
    if what == "scenarios":
        return _scenarios(workspace, sites, selection)
    if selection.members is not None:
        raise UsageError("--members goes with `export scenarios`.")
    if what == "history":
        if selection.models or selection.backtest or selection.latest:
            raise UsageError("--model, --backtest and --latest choose among forecasts, not history.")
        frames = (_history_frame(workspace, site, selection) for site in sites)
        if len(sites) > 1:
            return (frame.assign(site=site.name) for site, frame in zip(sites, frames, strict=True))
        return frames
    if what not in ("forecasts", "extremes"):
        raise UsageError(f"There is no table {what!r}. Choose history, forecasts, extremes or scenarios.")
    chosen = [(site, run) for site in sites for run in _runs(workspace, site, selection)]
    if missing := [model for model in selection.models if not any(run.answers_to(model) for _, run in chosen)]:
        advice = "backtest" if selection.backtest else "forecast"
        raise TempcastError(
            f"Nothing is stored for {', '.join(missing)}. Run `tempcast {advice} --model {missing[0]}`."
        )
    return _frames(workspace, chosen or [(sites[0], Run(DEFAULT_MODEL))], selection, what)


def hourly_table(workspace: Workspace, site: Site, part: Forecasts) -> pd.DataFrame:
    """Forecasts hour by hour, beside the readings that `verify` scores them against."""
    hours = part.valid[part.ahead & (part.valid <= current_hour())]
    truth = workspace.record(site, int(hours.min()), int(hours.max()) + REACH).truth if len(hours) else History.blank()
    return forecasts_frame(site, part, truth)


def answer_table(workspace: Workspace, issued: Issued) -> pd.DataFrame:
    """Of a forecast that was just asked for. No column says what its dew point rests on, so a note does."""
    if issued.summary.humidity in (Basis.UNCORRECTED, Basis.UNGUIDED):
        log.info(humidity_note(issued))
    return hourly_table(workspace, issued.site, issued.forecast)


def require_fresh(workspace: Workspace, sites: Sequence[Site], models: Sequence[str] = ()) -> None:
    """Fail if a site's served forecast is stale, or with `models`, if the newest of any of those is."""

    def is_stale(site: Site) -> bool:
        if not models:
            return is_served_stale(workspace, site)
        runs = [ranked_runs(workspace, site, "live", [model]) for model in models]
        return not all(any(is_fresh(workspace, site, run) for run in each) for each in runs)

    if stale := [site.name for site in sites if is_stale(site)]:
        raise TempcastError(f"The forecast is stale or missing for {', '.join(stale)}. Run `tempcast daily`.")


def _scenarios(workspace: Workspace, sites: Sequence[Site], selection: Selection) -> Iterator[pd.DataFrame]:
    if selection.models or selection.backtest or selection.start or selection.end:
        raise UsageError("Scenarios are of the served forecast, so they take no --model, --backtest, --from or --to.")
    if selection.members is not None and not 1 <= selection.members <= MOST_MEMBERS:
        raise UsageError(f"--members must be from 1 to {MOST_MEMBERS:,}.")
    if missing := [site.name for site in sites if _served_ensemble(workspace, site) is None]:
        raise TempcastError(
            f"There is no served forecast with scenarios for {', '.join(few(missing))}. Run `tempcast daily`."
        )
    if stale := [site.name for site in sites if is_served_stale(workspace, site)]:
        log.warning("The forecast is stale for %s.", ", ".join(few(stale)))
    return (
        scenarios_frame(site, forecast, resample(members, selection.members or len(members)))
        for site in sites
        for forecast, members in filter(None, [_served_ensemble(workspace, site)])
    )


def _served_ensemble(workspace: Workspace, site: Site) -> tuple[Forecasts, Floats] | None:
    current = servings.current(workspace.db, site)
    members = forecasts.load_members(workspace.db, current.forecast_id) if current else None
    if not current or members is None:
        return None
    return forecasts.load_one(workspace.db, site, current.forecast_id).forecast, members


def _history_frame(workspace: Workspace, site: Site, selection: Selection) -> pd.DataFrame:
    start, end = parse_period(selection.start, selection.end, site.clock)
    truth = workspace.record(site, start, end + DAY * 7).truth
    return history_frame(truth.between(max(start, truth.start), min(end, truth.end)))


def _runs(workspace: Workspace, site: Site, selection: Selection) -> list[Run]:
    kinds: list[Kind] = ["backtest"] if selection.backtest else ["live"] if selection.latest else ["live", "hindcast"]
    wanted = {run for kind in kinds for run in ranked_runs(workspace, site, kind, selection.models)}
    return [run for kind in kinds for run in forecasts.runs(workspace.db, site, kind) if run in wanted]


def _frames(
    workspace: Workspace, chosen: list[tuple[Site, Run]], selection: Selection, what: str
) -> Iterator[pd.DataFrame]:
    frame_of = partial(hourly_table, workspace) if what == "forecasts" else extremes_frame
    return (frame_of(site, part) for site, run in chosen for part in _parts(workspace, site, run, selection))


def _parts(workspace: Workspace, site: Site, run: Run, selection: Selection) -> Iterator[Forecasts]:
    start, end = parse_period(selection.start, selection.end, site.clock)
    first, last = forecasts.span(workspace.db, site, run) or (start, start)
    if selection.latest and (latest := newest(workspace, site, run)):
        first = last = int(latest.forecast.issued[0])
    first, last = max(start, first), min(end, last)
    for begin in range(first, max(first, last) + 1, _HOURS_AT_ONCE):
        yield forecasts.load(workspace.db, site, run, begin, min(begin + _HOURS_AT_ONCE - 1, last))
