"""A verification in the terminal: the verdict, then the tables behind it."""

import textwrap

from rich.console import Console
from rich.rule import Rule
from rich.text import Text

from tempcast.core.units import Unit
from tempcast.reports import verdict
from tempcast.reports.score_tables import KEY, ScoreTable, Tables
from tempcast.reports.terminal.console import console, table
from tempcast.results.verification import Verification

_WIDTH = 80


def show_scores(verification: Verification, unit: Unit, *, tables: bool = True) -> None:
    screen = console()
    if not verification.cards:
        screen.print(verdict.nothing_to_score(verification), soft_wrap=True)
        return
    screen.width = min(screen.width, _WIDTH)
    _show_verdicts(screen, verification, unit)
    if not tables:
        return
    for card in verification.cards:
        screen.print()
        screen.print(Rule(Text(verdict.title(card), "bold"), align="left", characters="="))
        for scores in Tables(card, unit, verification.by).shown(detailed=verification.is_detailed(card)):
            _show_table(screen, scores)
    screen.print(f"\n{KEY}")
    if verification.site.origin and verification.site.origin.credit:
        screen.print(verification.site.origin.credit)
    if verification.uses_open_meteo:
        screen.print(f"Weather data by Open-Meteo.com, CC BY 4.0: {verdict.OPEN_METEO}")


def _show_verdicts(screen: Console, verification: Verification, unit: Unit) -> None:
    screen.print(Text.assemble((verification.site.name, "bold"), ": ", verdict.scope(verification)))
    screen.print(verdict.source_of_truth(verification.site))
    for warning in verdict.drift_warnings(verification, unit):
        screen.print(f"\nWarning: {warning}", style="bold red")
    for each in verdict.verdicts(verification, unit):
        screen.print(f"\n{each.title}", style="bold")
        for sentence in each.sentences:
            screen.print(textwrap.fill(sentence, screen.width, initial_indent="- ", subsequent_indent="  "))
    if any(card.truth.provisional for card in verification.cards):
        screen.print(f"\n{verdict.PROVISIONAL}")


def _show_table(screen: Console, scores: ScoreTable) -> None:
    grid = table(scores.headers, scores.rows, text_columns=scores.text_columns)
    grid.show_edge, grid.padding = False, (0, 0, 0, 1)
    screen.print(f"\n{scores.title}", style="bold")
    screen.print(grid)
    if scores.note:
        screen.print(scores.note, style="dim")
