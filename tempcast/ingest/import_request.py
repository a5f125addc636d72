"""What a user asks `import` for, and the command line that asks for it."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from tempcast.archive.workspace import Workspace
from tempcast.core.answers import Answers
from tempcast.core.clock import Instant
from tempcast.core.errors import TempcastError
from tempcast.settings import load_settings


@dataclass(frozen=True)
class ImportRequest:
    files: Sequence[Path | bytes]  # bytes are what came through a pipe
    site: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    guidance: bool = False
    answers: Answers = field(default_factory=Answers)
    dry_run: bool = False
    new_logger: bool = False
    rival: str | None = None  # whose forecasts the files hold
    watched: bool = False  # nobody asked just now, so values that were corrected or undone must not come back
    after: Instant = 0  # of a database, only later rows are read
    from_line: int = 0  # of a text, the lines above this one have been imported before

    def command(self, workspace: Workspace) -> str:
        answers = self.answers
        options: list[tuple[str, object]] = [("--site", self.site), ("--lat", self.latitude), ("--lon", self.longitude)]
        options += [("--rival", self.rival)]
        options += [(f"--{name}", getattr(answers, name)) for name in ("sheet", "station", "dates", "tz", "rain")]
        options += [("--column", f"{role}={header}") for role, header in answers.columns.items()]
        options += [("--unit", f"{role}={unit}") for role, unit in answers.units.items()]
        words = [_spelled(file) for file in self.files]
        words += [word for option, value in options if value is not None for word in (option, str(value))]
        flags = {"--guidance": self.guidance, "--new-logger": self.new_logger, "--dry-run": self.dry_run}
        return import_command(workspace, *words, *(flag for flag, given in flags.items() if given))


def import_command(workspace: Workspace, *words: str) -> str:
    """A line to paste into a shell. It names the store unless that is the usual one."""
    store = workspace.settings.db
    return shlex.join(["tempcast", "import", *words, *([] if store == load_settings().db else ["--db", str(store)])])


def name_of(file: Path | bytes) -> str:
    return str(file) if isinstance(file, Path) else "standard input"


@contextmanager
def naming(file: str) -> Iterator[None]:
    """Put the file's name before any refusal."""
    try:
        yield
    except TempcastError as error:
        error.args = (f"{file}: {error}",)
        raise


def _spelled(file: Path | bytes) -> str:
    return "-" if isinstance(file, bytes) else f"./{file}" if str(file).startswith("-") else str(file)
