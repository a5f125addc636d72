"""Notes and progress, on stderr."""

import codecs
import logging
import sys
from collections.abc import Iterable, Sequence
from typing import Any

lazy from rich.progress import track

from tempcast.core import progress
lazy from tempcast.reports.terminal.console import console

PLAIN_SPELLING = "tempcast-plain"  # an error handler for terminals that know only ASCII

_PLAIN = {"°": "", "±": "+/-", "–": "-", "−": "-", "×": "x", "·": "-", "≤": "<=", "≥": ">="}


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(f"{'Warning: ' if record.levelno >= logging.WARNING else ''}{record.getMessage()}", file=sys.stderr)


def listen(level: int = logging.INFO) -> None:
    """Show the jobs' notes from this level up, and progress bars where there is a terminal."""
    log = logging.getLogger("tempcast")
    log.handlers = [_Notes()]
    log.setLevel(level)
    progress.listener.set(_bar if sys.stderr.isatty() and level <= logging.INFO else None)


def _bar(steps: Sequence[Any], description: str) -> Iterable[Any]:
    outermost = progress.listener.set(None)
    try:
        yield from track(steps, description.replace("[", r"\["), console=console(stderr=True), transient=True)
    finally:
        progress.listener.reset(outermost)


def _spell_plainly(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(_PLAIN.get(character, "?") for character in error.object[error.start : error.end]), error.end


codecs.register_error(PLAIN_SPELLING, _spell_plainly)
