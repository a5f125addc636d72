"""The history, forecast and extremes tables, in UTC and °C."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tempcast.archive.workspace import Workspace
from tempcast.core import clock
from tempcast.core.arrays import Ints
from tempcast.core.clock import DAY, EARLIEST, HOUR, LATEST, Hour, When, parse_hour
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.forecast import QUANTILE_NAMES, Forecasts, Kind, Run
from tempcast.core.history import VARIABLES
from tempcast.core.site import Site
from tempcast.jobs.train import DEFAULT_MODEL
from tempcast.store import forecasts

STALE_AFTER = 30 * HOUR  # a daily run, and some slack
_HOURS_AT_ONCE = 100 * DAY  # of issue times


@dataclass(frozen=True)
class Selection:
    models: Sequence[str] = ()
    backtest: bool = False
    latest: bool = False
    start: When | None = None
    end: When | None = None

    def period(self, site: Site) -> tuple[Hour, Hour]:
        start = parse_hour(self.start, site.clock) if self.start else EARLIEST
        return start, parse_hour(self.end, site.clock) if self.end else LATEST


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
    stored = {run.model.lower() for _, run in chosen}
    if missing := [model for model in selection.models if model.lower() not in stored]:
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


def forecasts_frame(site: Site, part: Forecasts) -> pd.DataFrame:
    rows, leads = np.nonzero(part.ahead)
    hourly = {
        "lead": leads + 1,
        "valid": _times(part.valid[rows, leads] * HOUR),
        "t2m": part.t2m[rows, leads],
        **dict(zip(QUANTILE_NAMES, part.quantiles[rows, leads].T, strict=True)),
    }
    return _with_issue_columns(site, part, rows, hourly, {})


def extremes_frame(site: Site, part: Forecasts) -> pd.DataFrame:
    found = part.extremes
    columns = {
        "kind": found["kind"],
        **{name: _times(found[name] * HOUR) for name in ("start", "end")},
        **{name: found[name] for name in ("t2m", *QUANTILE_NAMES)},
    }
    odds = {
        **{name: found[name] for name in ("threshold", "chance", "hours_beyond")},
        **{name: _times(found[name] * HOUR) for name in ("hour", "onset")},
    }
    return _with_issue_columns(site, part, np.searchsorted(part.issued, found["issued"]), columns, odds)


def _with_issue_columns(
    site: Site, part: Forecasts, rows: Ints, columns: dict[str, object], trailing: dict[str, object]
) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "site": site.name,
            "model": part.run.model,
            "issued": _times(part.issued[rows] * HOUR),
            **columns,
            "made_at": _times(part.made_at[rows]),
            "status": pd.array(part.status, "str")[rows],
            **trailing,
            "regime": pd.array(part.regime, "str")[rows],
            "version": part.version[rows],
            "label": part.run.label,
            "options": part.run.options,
        }
    )


def _history_frame(workspace: Workspace, site: Site, selection: Selection) -> pd.DataFrame:
    start, end = selection.period(site)
    truth = workspace.record(site, start, end + DAY * 7).truth
    kept = (truth.hours >= start) & (truth.hours <= end)
    frame = pd.DataFrame(truth.values[kept].round(4), columns=list(VARIABLES))
    frame.insert(0, "time", _times(truth.hours[kept] * HOUR))
    return frame.assign(provisional=truth.provisional[kept])


def _runs(workspace: Workspace, site: Site, selection: Selection) -> list[Run]:
    kinds: list[Kind] = ["backtest"] if selection.backtest else ["live"] if selection.latest else ["live", "hindcast"]
    wanted = {model.lower() for model in selection.models}
    runs = (run for kind in kinds for run in forecasts.runs(workspace.db, site, kind))
    return [run for run in runs if not wanted or run.model.lower() in wanted]


def _frames(
    workspace: Workspace, chosen: list[tuple[Site, Run]], selection: Selection, what: str
) -> Iterator[pd.DataFrame]:
    frame_of = forecasts_frame if what == "forecasts" else extremes_frame
    return (frame_of(site, part) for site, run in chosen for part in _parts(workspace, site, run, selection))


def _parts(workspace: Workspace, site: Site, run: Run, selection: Selection) -> Iterator[Forecasts]:
    start, end = selection.period(site)
    first, last = forecasts.span(workspace.db, site, run) or (start, start)
    first, last = max(start, last if selection.latest else first), min(end, last)
    for begin in range(first, max(first, last) + 1, _HOURS_AT_ONCE):
        yield forecasts.load(workspace.db, site, run, begin, min(begin + _HOURS_AT_ONCE - 1, last))


def _times(instants: Ints) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(instants.astype("datetime64[s]"), tz="UTC")
