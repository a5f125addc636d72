"""Choosing what `export` writes, and reading it in pieces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from tempcast.archive.served import is_fresh, is_served_stale, newest, ranked_runs
from tempcast.archive.workspace import Workspace
from tempcast.core.clock import DAY, When, parse_period
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.forecast import DEFAULT_MODEL, Forecasts, Kind, Run
from tempcast.core.site import Site
from tempcast.reports.data.exports import extremes_frame, forecasts_frame, history_frame
from tempcast.store import forecasts

_HOURS_AT_ONCE = 100 * DAY  # of issue times


@dataclass(frozen=True)
class Selection:
    models: Sequence[str] = ()
    backtest: bool = False
    latest: bool = False
    start: When | None = None
    end: When | None = None


def export(workspace: Workspace, what: str, sites: Sequence[Site], selection: Selection) -> Iterator[pd.DataFrame]:
    """A table in pieces of bounded size. There is always at least one, if only for its columns."""
    if what == "history":
        if selection.models or selection.backtest or selection.latest:
            raise UsageError("--model, --backtest and --latest choose among forecasts, not history.")
        frames = (_history_frame(workspace, site, selection) for site in sites)
        if len(sites) > 1:
            return (frame.assign(site=site.name) for site, frame in zip(sites, frames, strict=True))
        return frames
    if what not in ("forecasts", "extremes"):
        raise UsageError(f"There is no table {what!r}. Choose history, forecasts or extremes.")
    chosen = [(site, run) for site in sites for run in _runs(workspace, site, selection)]
    if missing := [model for model in selection.models if not any(run.answers_to(model) for _, run in chosen)]:
        advice = "backtest" if selection.backtest else "forecast"
        raise TempcastError(
            f"Nothing is stored for {', '.join(missing)}. Run `tempcast {advice} --model {missing[0]}`."
        )
    return _frames(workspace, chosen or [(sites[0], Run(DEFAULT_MODEL))], selection, what)


def require_fresh(workspace: Workspace, sites: Sequence[Site], models: Sequence[str] = ()) -> None:
    """Fail if a site's served forecast is stale, or with `models`, if the newest of any of those is."""

    def is_stale(site: Site) -> bool:
        if not models:
            return is_served_stale(workspace, site)
        runs = [ranked_runs(workspace, site, "live", [model]) for model in models]
        return not all(any(is_fresh(workspace, site, run) for run in each) for each in runs)

    if stale := [site.name for site in sites if is_stale(site)]:
        raise TempcastError(f"The forecast is stale or missing for {', '.join(stale)}. Run `tempcast daily`.")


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
    frame_of = forecasts_frame if what == "forecasts" else extremes_frame
    return (frame_of(site, part) for site, run in chosen for part in _parts(workspace, site, run, selection))


def _parts(workspace: Workspace, site: Site, run: Run, selection: Selection) -> Iterator[Forecasts]:
    start, end = parse_period(selection.start, selection.end, site.clock)
    first, last = forecasts.span(workspace.db, site, run) or (start, start)
    if selection.latest and (latest := newest(workspace, site, run)):
        first = last = int(latest.forecast.issued[0])
    first, last = max(start, first), min(end, last)
    for begin in range(first, max(first, last) + 1, _HOURS_AT_ONCE):
        yield forecasts.load(workspace.db, site, run, begin, min(begin + _HOURS_AT_ONCE - 1, last))
