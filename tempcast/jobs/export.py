"""Choosing what `export` writes, and reading it in pieces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from tempcast.archive.workspace import Workspace
from tempcast.core import clock
from tempcast.core.clock import DAY, HOUR, When, parse_period
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.forecast import DEFAULT_MODEL, STALE_AFTER, Forecasts, Kind, Run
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
    """Fail unless every site has a fresh live forecast: from any model, or from each of those named."""

    def is_fresh(site: Site) -> bool:
        fresh = {
            run.model.lower()
            for run in forecasts.runs(workspace.db, site, "live")
            for latest in _parts(workspace, site, run, Selection(latest=True))
            if len(latest) and clock.now() - latest.made_at[0] <= STALE_AFTER
        }
        return bool(fresh) and fresh >= {model.lower() for model in models}

    if stale := [site.name for site in sites if not is_fresh(site)]:
        hours = STALE_AFTER // HOUR
        raise TempcastError(
            f"No forecast was made in the last {hours} hours for {', '.join(stale)}. Run `tempcast daily`."
        )


def _history_frame(workspace: Workspace, site: Site, selection: Selection) -> pd.DataFrame:
    start, end = parse_period(selection.start, selection.end, site.clock)
    truth = workspace.record(site, start, end + DAY * 7).truth
    return history_frame(truth.between(max(start, truth.start), min(end, truth.end)))


def _runs(workspace: Workspace, site: Site, selection: Selection) -> list[Run]:
    kinds: list[Kind] = ["backtest"] if selection.backtest else ["live"] if selection.latest else ["live", "hindcast"]
    runs = (run for kind in kinds for run in forecasts.runs(workspace.db, site, kind))
    return [run for run in runs if not selection.models or any(map(run.answers_to, selection.models))]


def _frames(
    workspace: Workspace, chosen: list[tuple[Site, Run]], selection: Selection, what: str
) -> Iterator[pd.DataFrame]:
    frame_of = forecasts_frame if what == "forecasts" else extremes_frame
    return (frame_of(site, part) for site, run in chosen for part in _parts(workspace, site, run, selection))


def _parts(workspace: Workspace, site: Site, run: Run, selection: Selection) -> Iterator[Forecasts]:
    start, end = parse_period(selection.start, selection.end, site.clock)
    first, last = forecasts.span(workspace.db, site, run) or (start, start)
    first, last = max(start, last if selection.latest else first), min(end, last)
    for begin in range(first, max(first, last) + 1, _HOURS_AT_ONCE):
        yield forecasts.load(workspace.db, site, run, begin, min(begin + _HOURS_AT_ONCE - 1, last))
