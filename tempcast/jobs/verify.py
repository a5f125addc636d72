"""Hold the stored forecasts against what happened."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from functools import partial, reduce
from operator import add
from typing import Any

from tempcast.archive.contest import Contest, Rules, Totals
from tempcast.archive.ledger import Ledger, stretches
from tempcast.archive.workspace import Workspace
from tempcast.core.clock import DAY, EARLIEST, LATEST, Hour, When, current_hour, parse_period
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.forecast import Kind
from tempcast.core.progress import track
from tempcast.core.recent_score import RECENT_DAYS, RecentScore
from tempcast.core.site import Site
from tempcast.store import credits, versions
from tempcast.verification.axes import BY
from tempcast.verification.recent import LATEST_DAYS, Latest, recent_score
from tempcast.verification.scorecard import Scorecard, added
from tempcast.verification.sheet import Sheet
from tempcast.verification.tally import Stretch
lazy from tempcast.results.verification import Pooled, Review, Scores, Verification
lazy from tempcast.verification.description import Description
lazy from tempcast.verification.drift import find_drift


@dataclass(frozen=True)
class Selection:
    """Times are as typed, on each site's own clock, and select by issue time."""

    models: Sequence[str] = ()
    start: When | None = None
    end: When | None = None
    by: str | None = None
    backtest: bool = False
    guidance: bool = False
    every_forecast: bool = False


def chosen_sites(workspace: Workspace, names: Sequence[str], every: bool) -> list[Site]:
    """What --site, which may be repeated, and --all-sites select."""
    named: Sequence[str | None] = names or [None]
    return list({site.id: site for name in named for site in workspace.chosen_sites(name, every)}.values())


def verify(workspace: Workspace, sites: Sequence[Site], selection: Selection) -> Pooled:
    """Score each site, and all of them together. It adds up the whole period afresh, and writes nothing."""
    if selection.by is not None and selection.by not in BY:
        raise UsageError(f"Scores cannot be cut by {selection.by!r}. Choose one of: {', '.join(BY)}.")
    kind, by = _kind(selection.backtest), BY.get(selection.by or "")
    rules = Rules(kind, selection.models, selection.guidance, by, selection.every_forecast)
    contests = [
        Contest(Ledger(workspace, site), rules, *parse_period(selection.start, selection.end, site.clock))
        for site in sites
    ]
    _check_models(contests, selection.models)
    totals, pooled, periods = [Totals()] * len(sites), Totals(), _stretches(contests)
    for stretch in track(periods, "Verifying") if len(sites) > 1 else periods:
        together: dict[tuple[str, bool], Sheet] = {}
        for at, contest in enumerate(contests):
            found, sheets = contest.score(stretch)
            totals[at] += found
            together = added([*together.items(), *((sheet.heading.key, sheet) for sheet in sheets)])
        if len(sites) > 1:
            pooled += Totals([sheet.card for sheet in together.values()])
    names = [name for contest in contests for name in contest.names]
    return Pooled(kind, _in_order(pooled.cards, names), by, list(map(_verification, contests, totals, strict=True)))


def review(
    workspace: Workspace,
    site: Site,
    start: When | None = None,
    end: When | None = None,
    *,
    backtest: bool = False,
    keep: bool = False,
    scores_only: bool = False,
) -> Review:
    """What a page tells of the past. With `keep` the sums of settled weeks are stored, to be read the next time."""
    ledger = Ledger(workspace, site, keep)
    contest = Contest(ledger, Rules(_kind(backtest), brief=True), *parse_period(start, end, site.clock))
    verification = _verification(contest, sum(map(contest.kept_totals, _stretches([contest])), Totals()))
    if scores_only:
        return Review(verification, None, None)
    return Review(verification, _latest(contest, verification.main), _description(ledger))


def recent_record(workspace: Workspace, site: Site, model: str) -> RecentScore | None:
    """One model's recent live score alone."""
    ledger, since = Ledger(workspace, site), _recent_start()
    contest, stretch = Contest(ledger, Rules(models=[model]), since), Stretch(since, ledger.last_reading)
    loaded, _ = contest.load(list(contest.spans)[:1], stretch)
    for [entry] in contest.entries(loaded, ledger.observed(stretch).truth) if loaded else ():
        if found := recent_score(model, entry.per_forecast(entry.counted), since, provisional=entry.truth.provisional):
            return found
    return None


def _kind(backtest: bool) -> Kind:
    return "backtest" if backtest else "live"


def _recent_start() -> Hour:
    return current_hour() - RECENT_DAYS * DAY


def _check_models(contests: Sequence[Contest], models: Sequence[str]) -> None:
    """Among several sites, it is enough that one has the model."""
    for model in models:
        if not any(contest.has(model) for contest in contests):
            kind, site = contests[0].rules.kind, contests[0].ledger.site
            everyone = Rules(kind, weather_models=True)
            others = ", ".join(
                dict.fromkeys(name for each in contests for name in Contest(each.ledger, everyone).names)
            )
            raise TempcastError(
                f"{f'{site.name} has no' if len(contests) == 1 else 'None of the sites has'} {kind} forecasts from "
                f"{model!r}. {others and f'There are those of: {others}. '}"
                "`tempcast forecast` makes live ones, and `tempcast backtest` those that --backtest scores."
            )


def _stretches(contests: Sequence[Contest]) -> list[Stretch]:
    if not (spans := [span for contest in contests if contest.ledger.span for span in contest.spans.values()]):
        return []
    last_reading = max(contest.ledger.last_reading for contest in contests)
    return list(stretches(min(first for first, _ in spans), max(last for _, last in spans), last_reading))


def _in_order(cards: Sequence[Scorecard], names: list[str]) -> list[Scorecard]:
    return sorted(cards, key=lambda card: (names.index(card.name), card.provisional))


def _verification(contest: Contest, totals: Totals) -> Verification:
    workspace, site, rules = contest.ledger.workspace, contest.ledger.site, contest.rules
    scores = Scores(rules.kind, _in_order(totals.cards, contest.names), rules.by)
    drifts = []
    for card in scores.judged:
        version = versions.newest(workspace.db, site, card.name) if rules.kind == "live" else None
        if not (card.provisional or card.is_rival) and (drift := find_drift(card, version.rmse if version else None)):
            drifts.append(drift)
    recent = (
        recent_score(card.name, card.forecasts, _recent_start(), provisional=card.provisional) for card in scores.main
    )
    # Finding the hours means reading forecasts, which is rarely needed.
    hours = contest.hours if totals.set_aside or not scores.cards else None
    return Verification(
        scores.kind,
        scores.cards,
        scores.by,
        site,
        drifts,
        recent=next(filter(None, recent), None),
        credits=credits.of(workspace.db, site),
        set_aside=sum(hours[0] <= hour <= hours[1] for hour in totals.set_aside) if hours else 0,
        uncounted=totals.uncounted,
        unmatched=[name for name in contest.rivals if all(card.name != name for card in scores.cards)],
        only_rivals=not contest.runs,
        forecast_hours=None if scores.cards else hours,
        has_other_periods=len(contest.spans) < len(contest.runs),
    )


def _latest(contest: Contest, main: Sequence[Scorecard]) -> Latest | None:
    run = next((run for run in contest.spans if main and run.name == main[0].name), None)
    if not run:
        return None
    ledger, last = contest.ledger, max(int(card.issued.max()) for card in main)
    is_period = (contest.first, contest.last) != (EARLIEST, LATEST)
    stretch = contest.clip(Stretch(contest.spans[run][0] - DAY if is_period else last - LATEST_DAYS * DAY, last))
    shown, counted = replace(contest, first=EARLIEST).load([run], stretch)[0][run]
    truth = ledger.observed(ledger.open_stretch if stretch.first >= ledger.open_stretch.first else stretch).truth
    within = shown[counted & stretch.holds(shown.issued)]
    return Latest(within, shown[counted], truth, ledger.site.thresholds.alert_chance)


def _description(ledger: Ledger) -> Description | None:
    def plain(stretch: Stretch) -> list[Any]:
        truth = ledger.observed(stretch).truth
        found = Description.of(replace(truth, history=truth.history.until(stretch.last)))
        return list(astuple(found)) if found else []

    periods = stretches(*ledger.span, ledger.last_reading) if ledger.span else ()
    parts = [Description(*part) for each in periods if (part := ledger.kept("history", each, (), partial(plain, each)))]
    return reduce(add, parts) if parts else None
