import os

import pytest

from tempcast.testing.weather import START


def loaded(process, *arguments):
    printed = process(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    return {line.rpartition("|")[2].strip() for line in printed.splitlines()}


def test_help_loads_nothing_heavy(process):
    modules = loaded(process, "--help")
    assert "typer" in modules
    assert not modules & {"numpy", "pandas", "pydantic"}


def test_a_default_forecast_loads_none_of_the_libraries_that_train(process, cli, stock):
    stock(days=53, readings_until=START + 50 * 24)  # long enough for boosted trees, with guidance still to come
    cli("train")
    heavy = {"torch", "sklearn", "lightgbm", "scipy", "pandas", "xarray", "httpx"}
    assert not loaded(process, "forecast", "--at", "last") & heavy


@pytest.mark.parametrize(
    ("typed", "offered"), [("tempcast fore", "forecast"), ("tempcast train --model td", "td-lstm")]
)
def test_the_shell_completes_commands_and_models(process, typed, offered):
    asking = {"_TEMPCAST_COMPLETE": "complete_bash", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    assert process(env=os.environ | asking).stdout.split() == [offered]
