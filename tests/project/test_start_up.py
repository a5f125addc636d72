import os

import pytest


def loaded(process, *arguments):
    printed = process(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    return {line.rpartition("|")[2].strip() for line in printed.splitlines()}


def test_help_loads_nothing_heavy(process):
    modules = loaded(process, "--help")
    assert "typer" in modules
    assert not modules & {"numpy", "pandas", "pydantic"}


def test_a_default_forecast_loads_neither_torch_nor_scikit_learn(process, cli, stock):
    stock(days=40)
    cli("train")
    assert not loaded(process, "forecast", "--at", "last") & {"torch", "sklearn", "xarray", "httpx", "pint", "jinja2"}


@pytest.mark.parametrize(
    ("typed", "offered"), [("tempcast fore", "forecast"), ("tempcast train --model td", "td-lstm")]
)
def test_the_shell_completes_commands_and_models(process, typed, offered):
    asking = {"_TEMPCAST_COMPLETE": "complete_bash", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    assert process(env=os.environ | asking).stdout.split() == [offered]
