"""Hold a site's stored forecasts against what happened."""

from collections.abc import Sequence
from dataclasses import replace

from tempcast.archive.served import ranked_runs
from tempcast.archive.workspace import Workspace
from tempcast.core import quality
from tempcast.core.clock import DAY, LATEST, Hour, When, current_hour, parse_period
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.forecast import Forecasts, Kind, Run
from tempcast.core.history import History
from tempcast.core.site import Site
from tempcast.results.verification import Verification, judged_cards
from tempcast.store import forecasts, guidance, history, versions
from tempcast.verification.axes import BY
from tempcast.verification.drift import find_drift
from tempcast.verification.recent import RECENT_DAYS, RecentScore, recent_score
from tempcast.verification.scorecard import Scorecard
from tempcast.verification.truth import Truth


def verify(
    workspace: Workspace,
    site: Site,
    models: Sequence[str] = (),
    start: When | None = None,
    end: When | None = None,
    *,
    by: str | None = None,
    backtest: bool = False,
) -> Verification:
    """Score the live forecasts, or the backtests, that were issued from `start` to `end`."""
    if by is not None and by not in BY:
        raise UsageError(f"Scores cannot be cut by {by!r}. Choose one of: {', '.join(BY)}.")
    first, last = parse_period(start, end, site.clock)
    kind: Kind = "backtest" if backtest else "live"
    runs = ranked_runs(workspace, site, kind, models)
    if missing := [model for model in models if not any(run.answers_to(model) for run in runs)]:
        others = ", ".join(run.name for run in ranked_runs(workspace, site, kind))
        raise TempcastError(
            f"{site.name} has no {kind} forecasts from {missing[0]!r}. {others and f'It has those of: {others}. '}"
            "`tempcast forecast` makes live ones, and `tempcast backtest` those that --backtest scores."
        )
    return replace(_score(workspace, site, kind, runs, first, last), by=BY.get(by or ""))


def recent_record(workspace: Workspace, site: Site, model: str) -> RecentScore | None:
    """One model's recent live score alone, against the final truth."""
    recent = forecasts.load(workspace.db, site, Run(model), current_hour() - RECENT_DAYS * DAY)
    return (
        recent_score(Scorecard(recent, Truth(_observed(workspace, site, [recent]), site.clock)))
        if len(recent)
        else None
    )


def verify_recent(workspace: Workspace, site: Site) -> Verification:
    """Score the last weeks of the live record, reading only those."""
    runs = ranked_runs(workspace, site, "live")
    last = max((span[1] for run in runs if (span := forecasts.span(workspace.db, site, run))), default=LATEST)
    return _score(workspace, site, "live", runs, last - RECENT_DAYS * DAY + 1, last)


def _score(workspace: Workspace, site: Site, kind: Kind, runs: Sequence[Run], first: Hour, last: Hour) -> Verification:
    loaded = [found for run in runs if len(found := forecasts.load(workspace.db, site, run, first, last))]
    truth = Truth(_observed(workspace, site, loaded), site.clock)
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
