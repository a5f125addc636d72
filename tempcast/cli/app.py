"""The list of commands."""

from importlib import import_module
from typing import Annotated
lazy from importlib import metadata

import typer

from tempcast.cli.session import Command, with_session

app = typer.Typer(
    name="tempcast",
    help="Hourly temperature forecasts for any place, with an honest record of their errors.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)


def _show_version(asked: bool) -> None:
    if asked:
        print("tempcast", metadata.version("tempcast"))
        raise typer.Exit


@app.callback()
@with_session
def _start(
    version: Annotated[
        bool, typer.Option("--version", is_eager=True, callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


# In the order of a first day's use. Each is the object of the same name in that module of `commands`.
for module in (
    *("demo", "fetch", "import_", "forecast", "verify", "report", "backtest", "train", "explain", "export"),
    *("daily", "hourly", "schedule", "status", "sites", "rivals", "models", "check_services"),
):
    command = getattr(import_module(f"tempcast.cli.commands.{module}"), module)
    name = module.rstrip("_").replace("_", "-")
    if isinstance(command, typer.Typer):
        app.add_typer(command, name=name)
    else:
        app.command(name, cls=Command)(with_session(command))
