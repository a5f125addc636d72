import io
import json

import numpy as np
import pandas as pd
import pytest

FROM = "2024-01-21T00:00Z"


@pytest.fixture(autouse=True)
def record(stock):
    return stock(days=32)


def exported(cli, *options, table="forecasts"):
    return pd.read_csv(io.StringIO(cli("export", table, "--backtest", *options).stdout), keep_default_na=False)


def test_issues_run_from_the_start_at_the_step_and_leave_live_models_alone(cli, workspace, record):
    command = ("backtest", "--from", FROM, "--to", "2024-01-21T21:00Z", "--hours", 12, "--format", "json")
    [summary] = json.loads(cli(*command).stdout)
    rows = exported(cli)
    assert list(rows.issued.unique()) == [f"2024-01-21T{hour:02}:00:00Z" for hour in (0, 7, 14, 21)]
    assert len(rows) == 4 * 12
    errors = rows.t2m - record.history.t2m_at(pd.to_datetime(rows.valid).dt.as_unit("s").astype(int).to_numpy() // 3600)
    assert summary["rmse"] == pytest.approx(np.sqrt((errors**2).mean()), abs=0.005)
    assert not workspace.db.execute("SELECT * FROM versions").fetchall()
    assert cli("export", "forecasts").stdout.count("\n") == 1


def test_a_backtest_equals_the_hindcast_of_the_same_hour(cli):
    cli("backtest", "--from", FROM, "--every", 50)
    hindcast = pd.read_csv(io.StringIO(cli("forecast", "--at", FROM, "--format", "csv").stdout))
    assert exported(cli)[["t2m", "q10"]][:48].to_numpy() == pytest.approx(
        hindcast[["t2m", "q10"]].to_numpy(), abs=0.011
    )


def test_only_a_backtest_with_the_same_model_options_and_label_is_replaced(cli):
    for options in (["--every", 24], ["--every", 24, "--label", "daily"], ["--every", 96]):
        cli("backtest", "--model", "persistence", "--from", FROM, *options)
    cli("backtest", "--model", "nwp", "--from", FROM, "--every", 48)
    counts = exported(cli).groupby(["model", "label"]).issued.nunique().to_dict()
    assert counts == {("persistence", ""): 3, ("persistence", "daily"): 12, ("nwp", ""): 6}


def test_retraining_changes_only_the_later_forecasts_and_train_from_all(cli):
    for label, options in {"a": [], "b": ["--retrain-every", 6], "c": ["--train-from", "2024-01-08"]}.items():
        cli("backtest", "--model", "climatology", "--from", FROM, "--every", 24, "--label", label, *options)
    means = exported(cli).pivot_table("t2m", "issued", "label")
    assert list(means.a == means.b) == [True] * 6 + [False] * 6
    assert (means.a != means.c).all()


def test_the_sql_views_and_the_json_agree_with_the_csv(cli, workspace):
    cli("backtest", "--model", "nwp", "--from", FROM, "--every", 100)
    for table, view, order in (("forecasts", "hourly_forecasts", "valid"), ("extremes", "highs_and_lows", "start")):
        columns = ["issued", order, "t2m", "q5", "q95"]
        rows = exported(cli, table=table)[columns]
        assert pd.read_sql(f"SELECT * FROM {view} ORDER BY issued, {order}", workspace.db)[columns].equals(rows)
        assert pd.DataFrame(json.loads(cli("export", table, "--backtest", "--format", "json").stdout))[columns].equals(
            rows
        )


def test_exported_history_imports_again_unchanged(cli, tmp_path):
    cli("export", "history", "--out", "first.csv")
    cli("import", "first.csv", "--site", "copy", "--lat", 50, "--lon", 0)
    first = (tmp_path / "first.csv").read_text()
    assert first.startswith("time,t2m,d2m,sp,u10,v10,tp,provisional\n2024-01-01T00:00:00Z,")
    assert cli("export", "history", "--site", "copy").stdout == first


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        (["--from", "2030-01-01"], 1, "inside the history"),
        (["--from", FROM, "--to", "2024-01-02"], 2, "is after --to"),
        (["--from", FROM, "--label", "=1+1"], 2, "cannot be a label"),
        (["--from", "2024-01-03"], 1, "needs 10 days"),
    ],
)
def test_a_refused_backtest_keeps_the_earlier_one(cli, options, code, message):
    cli("backtest", "--model", "persistence", "--from", FROM)
    before = exported(cli)
    assert message in cli("backtest", "--model", "persistence", *options, code=code).stderr
    assert exported(cli).equals(before)


def test_an_option_can_be_set_for_one_model_of_several(cli):
    both = ("backtest", "--from", FROM, "--every", 100, "--model", "auto", "--model", "persistence", "--format", "json")
    replays = json.loads(cli(*both, "--set", "AUTO.members=climatology").stdout)
    assert [(each["model"], each["options"]) for each in replays] == [
        ("auto", "members=climatology"),
        ("persistence", ""),
    ]
    assert "Bad option for persistence" in cli(*both, "--set", "members=climatology", code=2).stderr
    assert "Add --model local" in cli(*both, "--set", "local.width=3", code=2).stderr
