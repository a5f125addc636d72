"""A statement: how right the forecasts of one period were, laid out for paper."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from tempcast.core.clock import EARLIEST, LATEST, Hour, to_datetime
from tempcast.core.periods import HIGH, LOW
from tempcast.core.units import Unit
from tempcast.reports.html.degree_days import past_degree_days_figure, past_degree_days_table
from tempcast.reports.html.index import card
from tempcast.reports.html.markup import Html
from tempcast.reports.html.parts import columns, document, footer, heading, long_date, note, table
from tempcast.reports.html.record import nothing_to_score, peaks_block, sources_section, standing
from tempcast.reports.html.scores import all_figures, scores_section, verdict_section
from tempcast.results.overview import Statement
from tempcast.verification.degree_days import past_degree_days
from tempcast.verification.scorecard import Scorecard
from tempcast.verification.tally import FEWEST_WEEKS


def statement_page(statement: Statement, credits: Sequence[str], unit: Unit, *, has_index: bool) -> Html:
    site, scores, latest = statement.site, statement.review.verification, statement.review.latest
    title = _title(statement)
    body = [heading(site, has_index=has_index), t'<p class="period">{title}</p>\n']
    if latest:
        # On a clock that is half an hour off UTC, a period's last hour is 22:30.
        days = past_degree_days(latest, site.thresholds, statement.first, statement.last + 1)
        nights, highs = (peaks_block(latest, period, site, unit) for period in (LOW, HIGH))
        cards = [each for each in scores.cards if each.name == scores.main[0].name or each.is_rival]
        body += [
            note(f"It covers the forecasts issued in that period, on the site's clock ({site.zone})."),
            verdict_section(scores, unit),
            columns(_certainty(scores.main[0], unit), past_degree_days_figure(days, unit)),
            scores_section(scores, unit),
            t"<h2>Day by day</h2>\n" if days or nights or highs else None,
            past_degree_days_table(days, "Degree days", site, unit),
            columns(nights, highs),
            all_figures(scores, cards, unit),
        ]
    else:
        body.append(nothing_to_score(scores, "report --backtest"))
    return document(f"{site.name}: {title}", [body, sources_section(site), footer(credits)])


def statement_card(statement: Statement, unit: Unit) -> Html:
    """A site's entry in the index of statements."""
    score = standing(statement.review.verification, unit)
    return card(statement.site, t"<span>{score}</span><small>{_title(statement)}</small>")


def statement_index(cards: Sequence[Html], credits: Iterable[str]) -> Html:
    return document("Statements", [t'<h1>Statements</h1>\n<div class="sites">{cards}</div>', footer(credits)])


def _certainty(scores: Scorecard, unit: Unit) -> Html:
    """The main figures of the hourly forecast, with their intervals."""

    def degrees(value: float) -> str:
        return f"{unit.difference(value):z.2f}"

    rows = [
        [name, spell(figure.value), f"{spell(figure.low)} to {spell(figure.high)}" if figure.has_interval else "-"]
        for name, figure, spell in (
            (f"Average error ({unit.symbol})", scores.overall["mae"], degrees),
            (f"Bias ({unit.symbol}; + is too warm)", scores.overall["bias"], degrees),
            ("Hours in the 80% range", scores.overall["coverage_80"], "{:.0%}".format),
        )
        if figure.count
    ]
    remark = (
        "Other weeks of the same season would give somewhat other figures, and the interval allows for that. "
        f"It takes forecasts from {FEWEST_WEEKS} different weeks."
    )
    return table(["", "Found", "95% interval"], rows, f"How sure is the verdict on {scores.name}?", remark)


def _title(statement: Statement) -> str:
    def when(hour: Hour, usual: int) -> str:
        time = to_datetime(hour, statement.site.clock) + timedelta(minutes=59)  # undoes the flooring to a UTC hour
        return long_date(time) + (f" {time:%H}:00" if time.hour != usual else "")

    start = "" if statement.first == EARLIEST else f" from {when(statement.first, 0)}"
    end = "" if statement.last == LATEST else f" to {when(statement.last, 23)}"
    what = "Backtest statement" if statement.review.verification.kind == "backtest" else "Forecast statement"
    return f"{what}{start}{end}"
