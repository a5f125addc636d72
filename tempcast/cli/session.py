"""What every command shares: --db, --config, --degrees and --debug, and how a failure ends."""

import functools
import inspect
import io
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from tempcast.core.errors import TempcastError, UsageError
lazy from tempcast.archive.workspace import Workspace, open_workspace
lazy from tempcast.cli import notes
lazy from tempcast.settings import Settings, load_settings

_SHARED = {
    "db": Annotated[Path | None, typer.Option(help="The store. [default: TEMPCAST_DB, else your data folder]")],
    "config": Annotated[Path | None, typer.Option(help="A TOML file of settings.")],
    "degrees": Annotated[str | None, typer.Option(metavar="C|F", help="The unit that you read and type in.")],
    "debug": Annotated[bool | None, typer.Option("--debug", help="Show a traceback on failure.")],
}

_chosen: dict[str, Any] = {}


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse an option that takes one value and was given several. Typer would drop all but the last."""
        given = [] if ctx.resilient_parsing else self.make_parser(ctx).parse_args(list(args))[2]
        for option in given:
            if given.count(option) > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                ctx.fail(f"{option.opts[0]} was given more than once, and this command takes only one.")
        return super().parse_args(ctx, args)


def settings() -> Settings:
    return load_settings(_chosen.get("config"), db=_chosen.get("db"), unit=_chosen.get("degrees"))


def workspace() -> AbstractContextManager[Workspace]:
    return open_workspace(settings())


def with_session(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the shared options, which may stand before or after its name, and plain error messages."""

    @functools.wraps(command)
    def run(_context: typer.Context, **options: Any) -> None:
        if _context.parent is None:
            _chosen.clear()
        _chosen.update({name: value for name in _SHARED if (value := options.pop(name))})
        if _context.parent is None:
            return
        _prepare_terminal()
        try:
            command(**options)
        except typer.Exit, typer.Abort, typer.TyperException, BrokenPipeError:
            raise
        except Exception as error:
            if _chosen.get("debug"):
                raise
            print(f"Error: {_describe(error)}", file=sys.stderr)
            raise typer.Exit(2 if isinstance(error, UsageError) else 1) from None

    keyword = functools.partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY)
    parameters = [
        *inspect.signature(command).parameters.values(),
        keyword("_context", annotation=typer.Context),
        *(keyword(name, default=None, annotation=annotation) for name, annotation in _SHARED.items()),
    ]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _prepare_terminal() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=notes.PLAIN_SPELLING)
    notes.listen()


def _describe(error: Exception) -> str:
    if isinstance(error, TempcastError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return f"unexpected {type(error).__name__}: {error}. Run again with --debug to see where."
