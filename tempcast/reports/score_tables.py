"""A scorecard as tables of text, which the terminal and the page both show."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from tempcast.core.forecast import REFERENCES
from tempcast.core.units import Unit
from tempcast.reports.verdict import rival_name
from tempcast.verification.axes import ALL, CHANCE, Axis
from tempcast.verification.scorecard import EVENTS, Scorecard
from tempcast.verification.scores import FAR_TOO_WARM, INTERVALS
from tempcast.verification.tally import Figure

KEY = "Error is forecast minus observed, so + is too warm. ± is half of a 95% interval."

_VIEWS = {"issued": "issued", "curve": "curve", "at_observed_hour": "at hour"}
_ORDINALS = ("1st", "2nd", "3rd", "4th", "5th", "6th", "7th")
_LEVELS = (5, 10, 30, 50, 70, 90, 95)  # as many as fit a phone
_BOTH = ("own", "rival")
_NONE = "-"


@dataclass(frozen=True)
class ScoreTable:
    title: str
    headers: list[str]
    rows: list[list[str]]
    note: str = ""
    text_columns: int = 1


@dataclass(frozen=True)
class Tables:
    """`by` cuts a table along an axis. Without it the hourly tables show spans of leads."""

    card: Scorecard
    unit: Unit
    by: Axis | None = None

    def shown(self, *, detailed: bool) -> list[ScoreTable]:
        details = (self.rivals, self.skill, self.peaks, self.rival_peaks, self.ranges, self.quantiles, self.warnings)
        return [table for build in (self.errors, *(details if detailed else ())) if (table := build()).rows]

    def errors(self) -> ScoreTable:
        groups = {"all": self.card.overall} | self.card.hourly(self.card.spans)
        if self.by:
            groups |= self.card.hourly(self.by)
        rows = [
            [
                group,
                _count(figures["rmse"]),
                self._degrees(figures["bias"], "+z.2f"),
                *(self._degrees(figures[name]) for name in ("mae", "rmse")),
                self._degrees(figures["crps"], interval=False),
                _share(figures["coverage_80"]),
            ]
            for group, figures in groups.items()
        ]
        compared, scored = int(self.card.forecasts["comparable"].sum()), len(self.card.issued)
        note = f"Leads are compared on the same forecasts: the {compared:,} of {scored:,} observed in full."
        first = "leads" if self.by is None or self.by.name == "lead" else f"leads, {self.by.name}"
        headers = [first, "hours", "bias", "MAE", "RMSE", "CRPS", "in 80%"]
        return ScoreTable(f"How far off? ({self.unit.symbol})", headers, rows, note if compared < scored else "")

    def rivals(self) -> ScoreTable:
        rows = []
        for rival, figures in self.card.standing.items():
            skill = figures["skill"]
            rmses = (self._degrees(figures[name], interval=False) for name in ("own_rmse", "rival_rmse"))
            interval = f"{skill.low:z.0%} to {skill.high:z.0%}" if skill.has_interval else "too few cases"
            rows.append([rival_name(rival), _count(skill), *rmses, _share(skill), interval])
        return ScoreTable(
            "Against the others, on the hours that both forecast",
            ["against", "hours", "RMSE", "theirs", "skill", "95% interval"],
            rows,
            "Skill is how much smaller the RMSE is than theirs.",
        )

    def skill(self) -> ScoreTable:
        axis = self.by or self.card.spans
        columns = {name: self.card.against(name, axis) for name in REFERENCES if name in self.card.rivals}
        rows = [
            [group, *(_skill(column[group]["skill"]) if group in column else _NONE for column in columns.values())]
            for group in axis.groups
            if any(group in column for column in columns.values())
        ]
        headers = [self.by.name if self.by else "leads", *map(rival_name, columns)]
        return ScoreTable("Skill against the references (hours)", headers, rows)

    def peaks(self) -> ScoreTable:
        rows = [
            [
                f"{_period(kind, ahead)}, {_VIEWS[view] if axis is ALL else group}",
                _count(figures["bias"]),
                self._degrees(figures["bias"], "+z.1f"),
                self._degrees(figures["mae"], ".1f", interval=False),
                self._side(figures["over_share"], figures["over_size"], "+"),
                self._side(figures["under_share"], figures["under_size"], "-"),
                _share(figures["far_over_share"]),
                f"{figures['timing_mae'].value:.1f} h" if "timing_mae" in figures else _NONE,
            ]
            for kind, ahead, axis in self._periods()
            for view in (_VIEWS if axis is ALL else ["issued"])
            for group, figures in self.card.peaks(kind, view, ahead, axis).items()
        ]
        far = f">+{self.unit.difference(FAR_TOO_WARM):g}"
        return ScoreTable(
            f"Lows and highs ({self.unit.symbol})",
            ["", "cases", "bias", "MAE", "too warm", "too cold", far, "timing"],
            rows,
            "Issued: the low or high that was announced. Curve: that of the hourly forecast. At hour: the curve at the "
            "hour of the observed extreme, where even an ideal forecast looks warm at lows and cold at highs.",
        )

    def rival_peaks(self) -> ScoreTable:
        rows = [
            [
                f"{kind}s, {rival}",
                _count(peaks["own_mae"]),
                *(self._degrees(peaks[name], interval=False) for name in ("own_mae", "rival_mae")),
                *(f"{alerts[f'{whose}_{name}'].value:,.0f}" for name in ("misses", "false_alarms") for whose in _BOTH),
            ]
            for rival in self.card.rivals
            for kind, event in EVENTS.items()
            for peaks in self.card.against(rival, subject=kind).values()
            for alerts in self.card.against(rival, subject=event).values()
        ]
        return ScoreTable(
            f"Against the others, on the first nights and days that both forecast ({self.unit.symbol})",
            ["", "cases", "MAE", "theirs", "misses", "theirs", "false alarms", "theirs"],
            rows,
        )

    def ranges(self) -> ScoreTable:
        subjects = {"hours": self.card.overall} | {
            _period(kind, ahead): self.card.peaks(kind, "issued", ahead)["all"]
            for kind, ahead, axis in self._periods()
            if axis is ALL
        }
        rows = []
        for subject, figures in subjects.items():
            cases = max(figures[name].count for name in ("crps", "coverage_80", "coverage_90"))
            row = [subject, f"{cases:,}", self._degrees(figures["crps"])]
            for size in INTERVALS:
                width = self._degrees(figures[f"width_{size}"], ".1f", interval=False)
                row += [_share(figures[f"coverage_{size}"], interval=True), width]
            rows += [row] if cases else []
        headers = ["", "cases", "CRPS", "in 80%", "width", "in 90%", "width"]
        return ScoreTable(f"Is the uncertainty honest? ({self.unit.symbol})", headers, rows)

    def quantiles(self) -> ScoreTable:
        shares = [self.card.overall[f"below_q{level}"] for level in _LEVELS]
        hours = max(share.count for share in shares)
        return ScoreTable(
            f"Share of the {hours:,} hours that fell below each quantile",
            ["ideal", *(f"{level}%" for level in _LEVELS)],
            [["found", *map(_share, shares)]] if hours else [],
        )

    def warnings(self) -> ScoreTable:
        rows = [
            [
                f"{EVENTS[kind]}, {_period('night' if kind == 'low' else 'day', ahead)}"
                + ("" if axis is ALL else f", {group}"),
                _count(figures["brier"]),
                *(f"{figures[name].value:,.0f}" for name in ("events", "hits", "misses", "false_alarms")),
                f"{figures['brier'].value:.3f}",
            ]
            for kind, ahead, axis in self._periods()
            for group, figures in self.card.warnings(kind, ahead, axis).items()
        ]
        return ScoreTable(
            "Were the warnings right?",
            ["", "cases", "events", "hits", "misses", "false alarms", "Brier"],
            rows,
            f"{self._warning} Each night or day counts once, by its last forecast.",
        )

    def chances(self) -> ScoreTable:
        rows = [
            [event, _chance_range(group), _count(figures["events"]), f"{figures['events'].value:,.0f}"]
            for kind, event in EVENTS.items()
            if 1 in self.card.days_ahead(kind)
            for group, figures in self.card.warnings(kind, 1, CHANCE).items()
        ]
        headers = ["", "forecast chance", "nights or days", "it happened"]
        return ScoreTable("Did the chances come true?", headers, rows, "For the first night or day ahead.", 2)

    @property
    def _warning(self) -> str:
        if self.card.is_rival:
            return "A forecast at or past the threshold is a warning."
        chance = self.card.alert_chance
        return (
            "Each site's alert chance is a warning."
            if chance is None
            else f"A chance of {chance:.0%} or more is a warning."
        )

    def _periods(self) -> Iterator[tuple[str, int, Axis]]:
        for kind in EVENTS:
            for ahead in self.card.days_ahead(kind):
                yield kind, ahead, ALL
                if ahead == 1 and self.by and self.by.coordinate == "month":
                    yield kind, ahead, self.by

    def _degrees(self, figure: Figure, style: str = ".2f", *, interval: bool = True) -> str:
        if math.isnan(figure.value):
            return _NONE
        value, reach = self.unit.difference(figure.value), self.unit.difference(figure.high - figure.low) / 2
        return f"{value:{style}}" + (f" ±{reach:{style.lstrip('+')}}" if interval and figure.has_interval else "")

    def _side(self, share: Figure, size: Figure, sign: str) -> str:
        return f"{_share(share)} {sign}{self._degrees(size, '.1f', interval=False)}" if size.count else _NONE


def _period(name: str, ahead: int) -> str:
    return f"{_ORDINALS[ahead - 1]} {name}"


def _chance_range(group: str) -> str:
    low, high = group.split("-")
    return f"under {high}%" if low == "0" else f"{low}% or more" if high == "100" else f"{low} to {high}%"


def _count(figure: Figure) -> str:
    return f"{figure.count:,}"


def _share(figure: Figure, *, interval: bool = False) -> str:
    reach = f" ±{50 * (figure.high - figure.low):.0f}" if interval and figure.has_interval else ""
    return _NONE if math.isnan(figure.value) else f"{figure.value:z.0%}{reach}"


def _skill(figure: Figure) -> str:
    return f"{_share(figure, interval=True)} ({_count(figure)})"
