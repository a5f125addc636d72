"""A site's track record: plain words and the last nights first, and the machinery below them."""

from tempcast.core.clock import DAY
from tempcast.core.periods import HIGH, LOW, Period
from tempcast.core.site import Site
from tempcast.core.units import Unit
from tempcast.reports import verdict
from tempcast.reports.html.attention import attention_section
from tempcast.reports.html.degree_days import past_degree_days_table
from tempcast.reports.html.history import history_section
from tempcast.reports.html.markup import Html
from tempcast.reports.html.outcomes import last_days_figure, outcomes_figure, outcomes_table, tally
from tempcast.reports.html.parts import columns, fold, with_commands
from tempcast.reports.html.scores import all_figures, scores_section, verdict_section
from tempcast.reports.phrases import counted
from tempcast.results.overview import Overview
from tempcast.results.verification import Verification
from tempcast.verification.degree_days import past_degree_days
from tempcast.verification.recent import Latest
from tempcast.verification.tally import FEWEST_WEEKS

_WEEK = 7
_STAND_IN = t"""<h3>In a backtest</h3>
<p>The live record is too short to judge yet. Until it covers {FEWEST_WEEKS} weeks, the scores below come from
replaying the past, with only what was known at each time.</p>"""


def record_section(overview: Overview, unit: Unit) -> Html:
    own, site, scored = overview.review.verification, overview.site, overview.scored
    verdicts = [verdict_section(own, unit) if own.cards else None if overview.stand_in else nothing_to_score(own)]
    if overview.stand_in:
        verdicts += [_STAND_IN, verdict_section(scored, unit)]
    latest = overview.review.latest or (overview.stand_in.latest if overview.stand_in else None)
    return [
        t"<h2>How right has it been?</h2>\n",
        verdicts,
        _lately(latest, site, unit) if latest else None,
        [scores_section(scored, unit), all_figures(scored, scored.cards, unit)] if scored.cards else None,
        history_section(description, site, unit) if (description := overview.review.description) else None,
        attention_section(overview.newest),
        sources_section(site),
    ]


def standing(scores: Verification, unit: Unit) -> Html:
    """The record in one line, for the index."""
    if not scores.cards:
        return "Not scored yet."
    card = scores.main[0]
    mae = card.overall["mae"]
    hours = counted(mae.count, "provisional hour" if card.provisional else "hour")
    where = " of a backtest" if scores.kind == "backtest" else ""
    drift = t' <b class="miss">Errors are drifting.</b>' if scores.drifts else None
    return t"Off by {unit.difference(mae.value):.1f} {unit.symbol} on average over {hours}{where}.{drift}"


def nothing_to_score(verification: Verification, command: str = "report") -> Html:
    """`command` is what puts a backtest on this page."""
    advice = verdict.nothing_to_score(verification).replace("verify --backtest", command)
    return t"<p>{with_commands(advice)}</p>\n"


def peaks_block(latest: Latest, period: Period, site: Site, unit: Unit) -> tuple[Html, Html] | None:
    """The lows or highs in words and as a chart, and as a table."""
    if not (outcomes := latest.outcomes(period.kind)):
        return None
    shown = outcomes, period, site, unit
    return [tally(*shown), outcomes_figure(*shown)], outcomes_table(*shown)


def sources_section(site: Site) -> Html:
    place = f"The site is at latitude {site.latitude:g}, longitude {site.longitude:g}."
    return t"<h2>Sources</h2>\n<p>{verdict.source_of_truth(site)} {place}</p>\n"


def _lately(latest: Latest, site: Site, unit: Unit) -> Html:
    which = " of the backtest" if latest.forecasts.run.kind == "backtest" else ""
    nights, days = (peaks_block(latest, period, site, unit) for period in (LOW, HIGH))
    last = int(latest.forecasts.issued[-1])
    week = past_degree_days(latest, site.thresholds, last - (_WEEK + 1) * DAY, last + 2 * DAY)[-_WEEK:]
    return [
        nights and [t"<h2>The last nights{which}</h2>\n", columns(*nights)],
        t"<h2>The last days{which}</h2>\n",
        columns(
            last_days_figure(latest, site, unit),
            past_degree_days_table(week, "Degree days of the last week", site, unit),
        ),
        days and fold("The last days' highs", columns(*days)),
    ]
