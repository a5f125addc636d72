"""A verification in the terminal: the verdict, then the tables behind it."""

import textwrap

from rich.console import Console
from rich.rule import Rule
from rich.text import Text

from tempcast.core.units import Unit
from tempcast.reports import verdict
from tempcast.reports.phrases import counted
from tempcast.reports.score_tables import KEY, ScoreTable, Tables
from tempcast.reports.terminal.console import console, table
from tempcast.results.verification import Pooled, Scores, Verification

_WIDTH = 80


def show_scores(pooled: Pooled, unit: Unit, *, tables: bool = True) -> None:
    """One site in full. Of several, each site's verdict, and then in full all of them together."""
    screen = console()
    screen.width = min(screen.width, _WIDTH)
    for verification in pooled.sites:
        if verification is not pooled.sites[0]:
            screen.print()
        _show_site(screen, verification, unit)
    whole = pooled.sites[0] if len(pooled.sites) == 1 else pooled
    if whole is pooled and pooled.cards:
        scored = counted(sum(bool(each.cards) for each in pooled.sites), "site")
        screen.print(Text.assemble((f"\n{scored} together", "bold"), ": ", verdict.scope(pooled)))
        _show_verdicts(screen, pooled, unit)
    if not (tables and whole.cards):
        return
    for card in whole.cards:
        screen.print()
        title = verdict.title(card) + (", all sites together" if whole is pooled else "")
        screen.print(Rule(Text(title, "bold"), align="left", characters="="))
        for scores in Tables(card, unit, whole.by).shown(detailed=whole.is_detailed(card)):
            _show_table(screen, scores)
    screen.print(f"\n{KEY}")
    for credit in dict.fromkeys(credit for each in pooled.sites for credit in each.credits):
        screen.print(credit)


def _show_site(screen: Console, verification: Verification, unit: Unit) -> None:
    if not verification.cards:
        screen.print(verdict.nothing_to_score(verification), soft_wrap=True)
        return
    screen.print(Text.assemble((verification.site.name, "bold"), ": ", verdict.scope(verification)))
    for sentence in (verdict.source_of_truth(verification.site), *verdict.left_out(verification)):
        screen.print(sentence)
    for warning in verdict.drift_warnings(verification, unit):
        screen.print(f"\nWarning: {warning}", style="bold red")
    _show_verdicts(screen, verification, unit)


def _show_verdicts(screen: Console, scores: Scores, unit: Unit) -> None:
    for each in verdict.verdicts(scores, unit):
        screen.print(f"\n{each.title}", style="bold")
        for sentence in each.sentences:
            screen.print(textwrap.fill(sentence, screen.width, initial_indent="- ", subsequent_indent="  "))
    if any(card.provisional for card in scores.cards):
        screen.print(f"\n{verdict.PROVISIONAL}")


def _show_table(screen: Console, scores: ScoreTable) -> None:
    grid = table(scores.headers, scores.rows, text_columns=scores.text_columns)
    grid.show_edge, grid.padding = False, (0, 0, 0, 1)
    screen.print(f"\n{scores.title}", style="bold")
    screen.print(grid)
    if scores.note:
        screen.print(scores.note, style="dim")
