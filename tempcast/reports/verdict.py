"""A verification in plain sentences."""

from dataclasses import dataclass
from datetime import UTC

import numpy as np

from tempcast.core.clock import DAY, Hour, to_datetime
from tempcast.core.forecast import REFERENCES
from tempcast.core.record import REANALYSIS_DELAY
from tempcast.core.site import Site
from tempcast.core.units import Unit
from tempcast.reports.phrases import counted
from tempcast.results.verification import Scores, Verification
from tempcast.verification.drift import RECENT_DAYS
from tempcast.verification.scorecard import EVENTS, Scorecard
from tempcast.verification.tally import FEWEST_WEEKS, Figure

PROVISIONAL = "Provisional hours are stand-ins for values that are not final yet, so their scores will change."

_EVENT_NAMES = {"low": "frost", "high": "hot day"}
_COVERAGE_SLACK = 0.03


@dataclass(frozen=True)
class Verdict:
    title: str
    sentences: list[str]


def verdicts(scores: Scores, unit: Unit) -> list[Verdict]:
    """One for each judged model and part of the truth, the main model's first."""
    return [verdict(card, unit) for card in scores.judged]


def verdict(card: Scorecard, unit: Unit) -> Verdict:
    mae = card.overall["mae"]
    sentences = [
        f"Off by {_degrees(mae.value, unit)} on average over {counted(mae.count, 'hour')} "
        f"of {counted(len(card.issued), 'forecast')}.",
        *(_peaks(card, kind, unit) for kind in _EVENT_NAMES if 1 in card.days_ahead(kind)),
        *([_coverage(card.overall["coverage_80"])] if card.overall["coverage_80"].count else []),
        *(_like_for_like(card, unit) if card.is_rival else []),
        *_standing(card),
    ]
    return Verdict(title(card), sentences)


def drift_warnings(verification: Verification, unit: Unit) -> list[str]:
    return [
        f"The errors of {drift.model} have drifted: its RMSE in the last {RECENT_DAYS} days scored is "
        f"{_degrees(drift.rmse, unit)} ({counted(drift.hours, 'hour')}), against {_degrees(drift.record, unit)} "
        f"{'in training' if drift.held_out else 'before'}, and it ran {_lean(drift.bias, unit)}. "
        "Check the readings, then run `tempcast train`."
        for drift in verification.drifts
    ]


def nothing_to_score(verification: Verification) -> str:
    """Why there are no scores, and when there will be."""
    site, replay = verification.site, "`tempcast backtest --from DATE`, then `tempcast verify --backtest`"
    if not verification.forecast_hours:
        within = " issued in that period" if verification.has_other_periods else " yet"
        if verification.kind == "backtest":
            return f"{site.name} has no backtest forecasts{within}. Run {replay}."
        return f"{site.name} has no live forecasts{within}. Run `tempcast forecast`, or replay the past: {replay}."
    if verification.only_rivals:
        return " ".join(left_out(verification))
    first, last = verification.forecast_hours
    if verification.kind == "backtest":
        return f"Nothing to score: {site.name} has no temperatures for the forecast hours. Try an earlier `backtest`."
    is_late = site.origin and site.origin.kind == "reanalysis"
    return (
        f"Nothing to score yet. The forecasts for {site.name} run from {_time(first, site)} to {_time(last, site)}, "
        "and each hour is scored once `tempcast fetch`, `import` or `daily` has brought its temperature"
        f"{f' (provisionally at first, finally about {REANALYSIS_DELAY // DAY} days later)' if is_late else ''}. "
        f"For scores now, replay the past: {replay}."
    )


def scope(scores: Scores) -> str:
    """Which forecasts were scored."""
    issued = np.concatenate([card.issued for card in scores.cards])
    clock = scores.site.clock if isinstance(scores, Verification) else UTC
    first, last = (f"{to_datetime(hour, clock):%Y-%m-%d}" for hour in (issued.min(), issued.max()))
    what = "Backtest" if scores.kind == "backtest" else "Live"
    return f"{what} forecasts issued {f'on {first}' if first == last else f'from {first} to {last}'}."


def left_out(verification: Verification) -> list[str]:
    """What was not scored, and why."""
    notes = [
        f"{name} has no forecast that was known when one of ours was issued, for an hour that has been observed."
        for name in verification.unmatched
    ]
    if hours := verification.set_aside:
        notes.append(
            f"{counted(hours, 'hour')} {'was' if hours == 1 else 'were'} set aside as doubtful, and not scored."
        )
    if verification.uncounted:
        notes.append(
            "On days with hourly forecasts only one round counts, so that every day and every model weighs the same. "
            f"`tempcast verify --every-forecast` also counts the other {counted(verification.uncounted, 'forecast')}."
        )
    return notes


def source_of_truth(site: Site) -> str:
    if not (origin := site.origin):
        return "The source of truth is not on record."
    facts = ["a thermometer" if origin.kind == "thermometer" else "a reanalysis, not a thermometer"]
    if origin.distance_km is not None:
        facts.append(f"{origin.distance_km:.1f} km from the site")
    if origin.height_difference_m is not None:
        metres = round(origin.height_difference_m)
        facts.append(f"{abs(metres)} m {'higher' if metres > 0 else 'lower'}" if metres else "at the same height")
    return f"Truth: {origin.description} ({'; '.join(facts)})."


def title(card: Scorecard) -> str:
    return f"{card.name}, against provisional hours" if card.provisional else card.name


def rival_name(name: str) -> str:
    return "raw guidance" if name == "nwp" else name


def _peaks(card: Scorecard, kind: str, unit: Unit) -> str:
    bias, alerts = card.peaks(kind)["all"]["bias"], card.warnings(kind)["all"]
    doubt = ", which may be chance" if not bias.sign and round(unit.difference(bias.value), 1) else ""
    sentence = f"{kind.title()}s ran {_lean(bias.value, unit)}{doubt} ({counted(bias.count, 'forecast')})"
    events, misses, false_alarms = (int(alerts[name].value) for name in ("events", "misses", "false_alarms"))
    event, alarms = _EVENT_NAMES[kind], counted(false_alarms, "false alarm")
    if events:
        missed = f"{misses} of {counted(events, event)} {'was' if 1 in (misses, events) else 'were'} missed"
        return f"{sentence}; {missed}, with {alarms}."
    return f"{sentence}; there was no {event}, but {alarms}." if false_alarms else f"{sentence}."


def _like_for_like(rival: Scorecard, unit: Unit) -> list[str]:
    """A rival may lack the hard hours or the long leads, so its figures are set beside ours on the same cases."""
    sentences = []
    for ours in [name for name in rival.standing if name not in REFERENCES][:1]:
        error = _degrees(rival.standing[ours]["rival_mae"].value, unit)
        sentences.append(f"On the same hours {ours} was off by {error}.")
        for kind, event in _EVENT_NAMES.items():
            if peaks := rival.against(ours, subject=kind).get("all"):
                own, theirs = (_degrees(peaks[name].value, unit) for name in ("own_mae", "rival_mae"))
                alerts = rival.against(ours, subject=EVENTS[kind]).get("all")
                missed = [round(alerts[name].value) for name in ("own_misses", "rival_misses")] if alerts else []
                misses = f"; it missed {counted(missed[0], event)}, against {missed[1]}" if any(missed) else ""
                sentences.append(f"Its {kind}s were off by {own}, against {theirs} for {ours}{misses}.")
    return sentences


def _coverage(held: Figure) -> str:
    sentence = f"The 80% range held {held.value:.0%} of the temperatures"
    if held.high < 0.8 and held.value < 0.8 - _COVERAGE_SLACK:
        return f"{sentence}, so it is too narrow."
    if held.low > 0.8 and held.value > 0.8 + _COVERAGE_SLACK:
        return f"{sentence}, so it is wider than it need be."
    return f"{sentence}."


def _standing(card: Scorecard) -> list[str]:
    """Only an interval that leaves out zero names a winner."""
    openings = {
        1: "Better than",
        -1: "Worse than",
        0: "No clear difference from",
        None: "Too few cases to rank against",
    }
    named: dict[int | None, list[str]] = {outcome: [] for outcome in openings}
    for rival, figures in card.standing.items():
        skill = figures["skill"]
        size = f"{abs(skill.value):.0%}" if abs(skill.value) >= 0.01 else "under 1%"
        margin = f" (errors {size} {'smaller' if skill.sign > 0 else 'larger'})" if skill.sign else ""
        named[skill.sign if skill.has_interval else None].append(rival_name(rival) + margin)
    need = f": that takes forecasts from {FEWEST_WEEKS} different weeks"
    return [
        f"{openings[outcome]} {_listed(names)}{need if outcome is None else ''}."
        for outcome, names in named.items()
        if names
    ]


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _lean(bias: float, unit: Unit) -> str:
    if not round(unit.difference(bias), 1):
        return "neither warm nor cold on average"
    return f"{_degrees(abs(bias), unit)} too {'warm' if bias > 0 else 'cold'}"


def _degrees(difference: float, unit: Unit) -> str:
    return f"{unit.difference(difference):.1f} {unit.symbol}"


def _time(hour: Hour, site: Site) -> str:
    return f"{to_datetime(hour, site.clock):%Y-%m-%d %H:%M}"
