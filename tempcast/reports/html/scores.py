"""The scores of a verification: the verdict in words, and the charts and tables behind it."""

import math
from collections.abc import Sequence

import numpy as np

from tempcast.core.forecast import LEVELS, REFERENCES
from tempcast.core.units import Unit
from tempcast.reports import verdict
from tempcast.reports.html.chart import Chart, Layer, Numbers
from tempcast.reports.html.figure import Figure
from tempcast.reports.html.markup import Html
from tempcast.reports.html.parts import bullets, columns, fold, note, table, warning, with_commands
from tempcast.reports.phrases import counted
from tempcast.reports.score_tables import KEY, ScoreTable, Tables
from tempcast.results.verification import Verification
from tempcast.verification.axes import LEAD
from tempcast.verification.scorecard import Scorecard

_COLOURS = 7  # classes series-0 to series-6 in chart.css
_YARDSTICKS = {
    "persistence": "Persistence repeats the last day.",
    "climatology": "Climatology is what is usual for the season.",
    "nwp": "Raw guidance is the weather services' forecast, uncorrected.",
}


def verdict_section(verification: Verification, unit: Unit) -> Html:
    """On the main model, and on each of the forecasts that the user holds it against."""
    main = verification.main[0]
    rivals = [card for card in verification.cards if card.is_rival and verification.is_detailed(card)]
    yardsticks = " ".join(text for name, text in _YARDSTICKS.items() if name in main.rivals)
    return [
        list(map(warning, verdict.drift_warnings(verification, unit))),
        _sentences(main, unit),
        note(f"{verdict.scope(verification)} {yardsticks}"),
        [[t"<h3>The rival {verdict.title(card)}</h3>", _sentences(card, unit)] for card in rivals if card is not main],
    ]


def scores_section(verification: Verification, unit: Unit) -> Html:
    main = verification.main[0]
    tables, title = Tables(main, unit), "The backtest's scores" if verification.kind == "backtest" else "The scores"
    return [
        t"<h2>{title}</h2>\n",
        note(f"Of the model {verdict.title(main)}. {KEY}"),
        [note(with_commands(each)) for each in verdict.left_out(verification)],
        columns(_error_by_lead(main, verification.cards, unit), score_table(tables.rivals())),
        columns(*(_over_and_under(main, kind, unit) for kind in ("low", "high"))),
        columns(_reliability(main), score_table(tables.chances())),
    ]


def all_figures(verification: Verification, cards: Sequence[Scorecard], unit: Unit) -> Html:
    """Without what already stands above them."""
    folds = []
    for card in cards:
        is_main, tables = card is verification.main[0], Tables(card, unit)
        above = tables.rivals() if is_main else None
        shown = [score_table(each) for each in tables.shown(detailed=verification.is_detailed(card)) if each != above]
        folds.append(
            fold(
                f"All figures for {verdict.title(card)}",
                [None if is_main or card.is_rival else _sentences(card, unit), shown],
            )
        )
    return folds


def score_table(spec: ScoreTable) -> Html:
    return table(spec.headers, spec.rows, spec.title, spec.note, spec.text_columns)


def _sentences(card: Scorecard, unit: Unit) -> Html:
    return [bullets(verdict.verdict(card, unit).sentences), note(verdict.PROVISIONAL * card.provisional)]


def _over_and_under(card: Scorecard, kind: str, unit: Unit) -> Html:
    splits = []
    for ahead in (each for each in card.days_ahead(kind) if each <= 2):
        figures = card.peaks(kind, "issued", ahead)["all"]
        sides = {"low": ("cold", figures["under_size"]), "high": ("warm", figures["over_size"])}
        bars = [t'<i class="{tone}" style="flex: {side.count}"></i>' for tone, (_, side) in sides.items()]
        labels = [
            t'<span class="{tone}">{side.count} too {word}'
            t"{side.count > 0 and t'<br>by {unit.difference(side.value):.1f} {unit.symbol} on average'}</span>"
            for tone, (word, side) in sides.items()
        ]
        which = f"{'First' if ahead == 1 else 'Second'} {'night' if kind == 'low' else 'day'} ahead"
        splits.append(t"""<small>{which}, {counted(figures["bias"].count, "forecast")}</small>
<div class="split">{bars}</div><div class="sides">{labels}</div>\n""")
    return splits and t'<div class="together"><h3>{kind.title()}s: too cold or too warm?</h3>{splits}</div>'


def _error_by_lead(main: Scorecard, cards: Sequence[Scorecard], unit: Unit) -> Html:
    """The references are drawn on the main card's cases, unless they have cards of their own."""
    peers = [main, *(card for card in cards if card.provisional == main.provisional and card is not main)]
    lines = {card.name: (card.hourly(LEAD), "rmse") for card in peers}
    for name in REFERENCES:
        if name in main.rivals and name not in lines:
            lines[name] = main.against(name, LEAD), "rival_rmse"
    depth = max((int(lead) for groups, _ in lines.values() for lead in groups), default=1)
    data: dict[str, Numbers] = {"lead": np.arange(1, depth + 1)}
    layers = []
    for position, (name, (groups, score)) in enumerate(lines.items()):
        if groups:
            scored = {int(lead): figures[score] for lead, figures in groups.items()}
            data[f"rmse {name}"] = np.array(
                [scored[at].value if at in scored else np.nan for at in range(1, depth + 1)]
            )
            label = f"{verdict.rival_name(name)} ({counted(max(each.count for each in scored.values()), 'forecast')})"
            style = f"series-{position % _COLOURS}{' dashed' * (name in REFERENCES)}"
            layers.append(Layer("line", [f"rmse {name}"], label, style))
    step = 12 * math.ceil(depth / 84) if depth >= 24 else 3
    chart = Chart(
        "error-by-lead",
        f"Error by lead (RMSE, {unit.symbol})",
        data,
        layers,
        {lead: str(lead) for lead in (1, *range(step, depth + 1, step))},
        x_title="hours ahead",
        shown=unit.difference,
        from_zero=True,
        note="Lower is better. Each line has its own forecasts, which may differ from another line's.",
    )
    return Figure(chart) if layers else None


def _reliability(card: Scorecard) -> Html:
    found = np.array([100 * card.overall[f"below_q{level}"].value for level in LEVELS])
    label = f"{card.name} ({counted(card.overall['crps'].count, 'hour')})"
    chart = Chart(
        "reliability",
        "How often it was colder than each quantile",
        {"quantile": np.array(LEVELS), "percent_colder": found},
        [Layer("line", ["quantile"], "ideal", "ink dashed"), Layer("line", ["percent_colder"], label)],
        {level: f"{level}%" for level in (10, 30, 50, 70, 90)},
        x_title="forecast chance of being colder",
        y_suffix="%",
        step=10,
        note="Flatter than the ideal: the ranges are too narrow. Above it: the forecasts are too warm.",
    )
    return Figure(chart)
