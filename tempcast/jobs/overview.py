"""Gather what a site's page shows. It depends on the store alone, never on the time of asking."""

from dataclasses import dataclass
from datetime import datetime

from tempcast.archive.workspace import Workspace
from tempcast.core.clock import HOUR, Instant
from tempcast.core.forecast import Forecasts, Kind, Run
from tempcast.core.site import Site
from tempcast.core.summary import Summary
from tempcast.jobs.verify import ranked_runs, verify
from tempcast.results.verification import Verification
from tempcast.store import forecasts
from tempcast.verification.description import Description, describe
from tempcast.verification.truth import Truth

_EXPLANATIONS = {"attention", "feature_attention", "importance"}
_ONE_ROUND = 12 * HOUR  # forecasts made this close together count as equally fresh


@dataclass(frozen=True)
class Latest:
    """A model's newest forecast."""

    site: Site
    forecast: Forecasts
    summary: Summary

    @property
    def made_at(self) -> Instant:
        """A hindcast speaks as of its issue hour."""
        return int(self.forecast.made_at[0] if self.forecast.run.kind == "live" else self.forecast.issued[0] * HOUR)

    @property
    def made(self) -> datetime:
        return datetime.fromtimestamp(self.made_at, self.site.clock)


@dataclass(frozen=True)
class Overview:
    verification: Verification
    latest: Latest | None  # of the main model, unless it missed the last round
    explained: list[Latest]  # those with attention weights
    truth: Truth
    description: Description | None

    @property
    def site(self) -> Site:
        return self.verification.site


def overview(workspace: Workspace, site: str | None = None, *, backtest: bool = False) -> Overview:
    """With `backtest` the scores are the backtests', and a hindcast may stand in for a live forecast."""
    verification = verify(workspace, site, backtest=backtest)
    place = verification.site
    newest = _newest(workspace, place, "live") + (_newest(workspace, place, "hindcast") if backtest else [])
    alike = [each for each in newest if each.forecast.run.kind == newest[0].forecast.run.kind]
    freshest = max((each.made_at for each in alike), default=0)
    latest = next((each for each in alike if each.made_at > freshest - _ONE_ROUND), None)
    explained = {
        each.forecast.run.model: each for each in reversed(newest) if _EXPLANATIONS & each.summary.explanation.keys()
    }
    truth = Truth.of(workspace.record(place).truth, place.clock)
    return Overview(verification, latest, list(explained.values())[::-1], truth, describe(truth))


def latest_of(workspace: Workspace, site: Site, run: Run) -> Latest:
    """The run must have a forecast."""
    db = workspace.db
    _, issued = forecasts.span(db, site, run) or (0, 0)
    return Latest(site, forecasts.load(db, site, run, issued, issued), forecasts.load_summary(db, site, run, issued))


def _newest(workspace: Workspace, site: Site, kind: Kind) -> list[Latest]:
    return [latest_of(workspace, site, run) for run in ranked_runs(workspace, site, kind)]
