"""The list of commands."""

import pkgutil
from importlib import import_module
from typing import Annotated

import typer

from tempcast.cli import commands
from tempcast.cli.session import with_session

app = typer.Typer(
    name="tempcast",
    help="Hourly temperature forecasts for any place, with an honest record of their errors.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("tempcast", version("tempcast"))
        raise typer.Exit


@app.callback()
@with_session
def _start(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


for found in pkgutil.iter_modules(commands.__path__):
    command = getattr(import_module(f"{commands.__name__}.{found.name}"), found.name)
    name = found.name.rstrip("_").replace("_", "-")
    if isinstance(command, typer.Typer):
        app.add_typer(command, name=name)
    else:
        app.command(name)(with_session(command))
