"""The terminal: consoles that treat all text as plain text, and tables."""

import os
from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

_WIDTH_WHEN_PIPED = 240


def console(*, stderr: bool = False) -> Console:
    """Users' names may hold brackets and colons, so markup is off. Style with rich.text.Text."""
    screen = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not screen.is_terminal and "COLUMNS" not in os.environ:
        screen.width = _WIDTH_WHEN_PIPED
    return screen


def table(headers: Sequence[str], rows: Iterable[Sequence[str]], *, text_columns: int = 1, title: str = "") -> Table:
    """The first `text_columns` are aligned left and the rest, which hold numbers, right."""
    grid = Table(title=title or None, title_justify="left", title_style="bold", box=box.SIMPLE_HEAD, pad_edge=False)
    for position, header in enumerate(headers):
        grid.add_column(header, justify="left" if position < text_columns else "right", overflow="fold")
    for row in rows:
        grid.add_row(*row)
    return grid


def plain_table(columns: Mapping[str, Sequence[str]]) -> str:
    """For short cells that never need wrapping, which rich would be slow to lay out. Empty columns are left out."""
    filled = [[header, *cells] for header, cells in columns.items() if any(cells)]
    aligned = [
        [f"{cell:{'>' if position else '<'}{max(map(len, column))}}" for cell in column]
        for position, column in enumerate(filled)
    ]
    return "".join(f"\n{'   '.join(row).rstrip()}" for row in zip(*aligned, strict=True))
