"""The list of commands."""

from functools import cache
from importlib import import_module
from keyword import iskeyword
from typing import Annotated, Any

import typer
from typer.core import TyperGroup
from typer.main import get_group

from tempcast.cli.session import Command, with_session
lazy from tempcast.core.libraries import own_version

# In the order of a first day's use. Each is the object of the same name in a module of `commands`.
COMMANDS = (
    *("demo", "fetch", "import", "forecast", "verify", "report", "backtest", "train", "explain", "export"),
    *("daily", "hourly", "schedule", "status", "sites", "rivals", "models", "check-services"),
)


class _Commands(TyperGroup):
    """Builds a command only when it is asked for. Building them all would be a tenth of a forecast's time."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        # A mistyped name needs them all, for the suggestion.
        for name in {cmd_name} & {*COMMANDS} or COMMANDS:
            self.commands[name] = _build(name)
        return self.commands.get(cmd_name)


@cache
def _build(name: str) -> Any:
    module = name.replace("-", "_") + "_" * iskeyword(name)
    command = getattr(import_module(f"tempcast.cli.commands.{module}"), module)
    holder = typer.Typer(rich_markup_mode=None, add_completion=False)
    if isinstance(command, typer.Typer):
        holder.add_typer(command, name=name)
    else:
        holder.command(name, cls=Command)(with_session(command))
    return get_group(holder).commands[name]


app = typer.Typer(
    cls=_Commands,
    name="tempcast",
    help="Hourly temperature forecasts for any place, with an honest record of their errors.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)


def _show_version(asked: bool) -> None:
    if asked:
        print("tempcast", own_version())
        raise typer.Exit


@app.callback()
@with_session
def _start(
    version: Annotated[
        bool, typer.Option("--version", is_eager=True, callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass
