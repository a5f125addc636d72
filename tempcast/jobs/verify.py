"""Hold a site's stored forecasts against what happened."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from tempcast.archive.workspace import Workspace
from tempcast.core import quality
from tempcast.core.clock import DAY, EARLIEST, LATEST, Hour, parse_hour
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.forecast import REFERENCES, Forecasts, Kind, Run
from tempcast.core.history import History
from tempcast.core.site import Site
from tempcast.results.verification import Verification, judged_cards
from tempcast.store import forecasts, guidance, history, versions
from tempcast.verification.axes import BY
from tempcast.verification.drift import find_drift
from tempcast.verification.scorecard import Scorecard
from tempcast.verification.truth import Truth

RECENT = 60 * DAY  # enough to name a winner, and to hold the last fortnight against earlier scores


def verify(
    workspace: Workspace,
    site: str | None = None,
    models: Sequence[str] = (),
    start: str | datetime | None = None,
    end: str | datetime | None = None,
    *,
    by: str | None = None,
    backtest: bool = False,
) -> Verification:
    """Score the live forecasts, or the backtests, that were issued from `start` to `end`."""
    place = workspace.site(site)
    if by is not None and by not in BY:
        raise UsageError(f"Scores cannot be cut by {by!r}. Choose one of: {', '.join(BY)}.")
    first = EARLIEST if start is None else parse_hour(start, place.clock)
    last = LATEST if end is None else parse_hour(end, place.clock)
    if first > last:
        raise UsageError(f"--from {start} is after --to {end}. Swap them.")
    kind: Kind = "backtest" if backtest else "live"
    runs = _chosen(ranked_runs(workspace, place, kind), models, f"{place.name} has no {kind} forecasts")
    return replace(_score(workspace, place, kind, runs, first, last), by=BY.get(by or ""))


def verify_recent(workspace: Workspace, site: Site) -> Verification:
    """The last 60 days of the live record, reading only those."""
    runs = ranked_runs(workspace, site, "live")
    last = max((span[1] for run in runs if (span := forecasts.span(workspace.db, site, run))), default=LATEST)
    return _score(workspace, site, "live", runs, last - RECENT + 1, last)


def ranked_runs(workspace: Workspace, site: Site, kind: Kind) -> list[Run]:
    """The site's own choice of models first, else `auto`; the references last."""
    preferred = [*site.models, "auto"]

    def rank(run: Run) -> tuple[bool, int]:
        return run.model in REFERENCES, preferred.index(run.model) if run.model in preferred else len(preferred)

    return sorted(forecasts.runs(workspace.db, site, kind), key=rank)


def _chosen(runs: list[Run], models: Sequence[str], lack: str) -> list[Run]:
    for model in models:
        if not any(model in (run.model, run.name) for run in runs):
            others = f"It has those of: {', '.join(run.name for run in runs)}. " if runs else ""
            raise TempcastError(
                f"{lack} from {model!r}. {others}"
                "`tempcast forecast` makes live ones, and `tempcast backtest` those that --backtest scores."
            )
    return [run for run in runs if not models or run.model in models or run.name in models]


def _score(workspace: Workspace, site: Site, kind: Kind, runs: list[Run], first: Hour, last: Hour) -> Verification:
    loaded = [found for run in runs if len(found := forecasts.load(workspace.db, site, run, first, last))]
    truth = Truth.of(_observed(workspace, site, loaded), site.clock)
    parts = [part for part in (truth, replace(truth, provisional=True)) if len(part.hours)]
    cards = [
        Scorecard(run, part, [other for other in loaded if other is not run], site.thresholds.alert_chance)
        for part in parts
        for run in loaded
    ]
    cards = [card for card in cards if card.scored.any()]
    drifts = []
    for card in judged_cards(cards):
        version = versions.newest(workspace.db, site, card.name) if kind == "live" else None
        if not card.truth.provisional and (drift := find_drift(card, version.rmse if version else None)):
            drifts.append(drift)
    return Verification(site, kind, loaded, cards, drifts, _uses_open_meteo(workspace, site), len(loaded) < len(runs))


def _observed(workspace: Workspace, site: Site, runs: list[Forecasts]) -> History:
    if not runs:
        return History.blank()
    first = min(int(run.issued[0]) for run in runs)
    last = max(int(run.issued[-1]) + run.t2m.shape[1] for run in runs)
    # Quality control looks ahead as well, and must judge the last hours as it would in the whole series.
    return workspace.record(site, first, last + quality.REACH).truth.between(first, last)


def _uses_open_meteo(workspace: Workspace, site: Site) -> bool:
    """For the history, the prompt series or the guidance."""
    fetched = history.span(workspace.db, site, prompt=True) or guidance.span(workspace.db, site)
    return bool(fetched) or "open-meteo" in f"{site.source} {site.origin}".lower()
