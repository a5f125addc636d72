import io
import json

import pandas as pd
import pytest

from tempcast.core.clock import iso
from tests.neural.weather import START, weather

LAST = START + 40 * 24 - 1


@pytest.fixture
def trained(cli):
    history = weather(40).history
    table = {"time": map(iso, history.hours), "t2m": history["t2m"], "sp": history["sp"]}
    pd.DataFrame(table).to_csv("site.csv", index=False)
    cli("import", "site.csv", "--site", "farm", "--lat", 45, "--lon", 0)
    cli("train", "--model", "dual", "--until", iso(LAST - 48), "--set", "epochs=1")


def weights(cli, *arguments):
    return pd.read_csv(io.StringIO(cli("explain", "--format", "csv", *arguments).stdout))


def test_the_chosen_forecast_is_explained_by_variable_and_by_past_hour(cli, trained):
    for hour in (LAST - 10, LAST - 30):
        cli("forecast", "--model", "dual", "--at", iso(hour))
    cli("forecast", "--model", "persistence", "--at", "last")

    newest, chosen = weights(cli), weights(cli, "--model", "DUAL", "--at", iso(LAST - 30))
    assert (set(newest.issued), set(chosen.issued)) == ({iso(LAST - 10)}, {iso(LAST - 30)})
    assert chosen.time.dropna().tolist() == [iso(LAST - 30 - age) for age in range(23, -1, -1)]
    assert chosen.groupby("kind").weight.sum().tolist() == pytest.approx([1, 1, 1], abs=1e-3)
    importance = chosen[chosen.kind == "importance"].set_index("variable").weight
    assert importance.idxmax() == "sp" and importance[["d2m", "u10", "v10", "tp"]].eq(0).all()

    records = json.loads(cli("explain", "--format", "json").stdout)
    assert [record["weight"] for record in records] == newest.weight.tolist()
    screen = cli("explain").stdout
    assert f"{pd.Timestamp(iso(LAST - 10)).tz_convert('Europe/Paris'):%Y-%m-%d %H:%M}" in screen
    assert f"{importance['sp']:.1%}" in screen and "dew point" not in screen


def test_a_model_that_has_not_forecast_yet_is_explained_without_storing_anything(cli, trained):
    assert set(weights(cli).issued) == {iso(LAST)}
    assert "dual" not in cli("export", "forecasts").stdout


def test_what_cannot_be_explained_names_the_next_step(cli, trained):
    assert f"forecast --model dual --at {iso(LAST - 5)}" in cli("explain", "--at", iso(LAST - 5), code=1).stderr
    cli("forecast", "--model", "persistence", "--at", "last")
    assert "attention weights in persistence" in cli("explain", "--model", "persistence", code=1).stderr
    assert "Choose from" in cli("explain", "--model", "duel", code=2).stderr
