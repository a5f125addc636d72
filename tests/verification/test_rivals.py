import io

import numpy as np
import pandas as pd
import pytest
import scores
import xarray as xr

from tempcast import Tempcast
from tempcast.core.forecast import LEVELS, QUANTILE_NAMES
from tests.verification.made_up import NORMAL_QUANTILES, START, daily_cycle, off_by, series, store

approx = pytest.approx

DAYS = 42
ISSUED = START + 24 + 6 + 24 * np.arange(DAYS)
TRUTH = series(daily_cycle(DAYS + 5, mean=6) + np.random.default_rng(0).normal(size=(DAYS + 5) * 24).round(1))


def times(hours):
    return pd.to_datetime(np.round(np.asarray(hours) * 3600), unit="s", utc=True)


def vendor(known=None, leads=72, error=None):
    """Runs at 05:30 and 17:30, whose errors grow with the lead."""
    known = START + 5.5 + 12 * np.arange(2 * DAYS + 2) if known is None else known
    known, lead = (part.ravel() for part in np.meshgrid(known, np.arange(1, leads + 1), indexing="ij"))
    valid = known.astype(int) + lead
    miss = np.random.default_rng(1).normal(size=len(lead)) * (0.5 + lead / 30) if error is None else error(valid, lead)
    return pd.DataFrame({"known_at": times(known), "valid": times(valid), "t2m": (TRUTH.t2m_at(valid) + miss).round(2)})


def imported(cli, table, name="vendor", *options, **expected):
    table.to_csv(f"{name}.csv", index=False)
    return cli("import", f"{name}.csv", "--rival", name, *options, **expected)


def figures(cli, *arguments):
    table = pd.read_csv(io.StringIO(cli("verify", "--format", "csv", *arguments).stdout)).fillna({"versus": ""})
    table = table.query("by == 'all' and view != 'curve' and view != 'at_observed_hour' and ahead != 2")
    return table.set_index(["model", "subject", "versus", "score"]).sort_index()


@pytest.fixture
def ours(workspace):
    """Made at 06:20, and always 1 °C too warm."""
    run = off_by(1, TRUTH, ISSUED, kind="live")
    run.made_at[:] += 1200
    store(workspace, TRUTH, run)
    return run


def test_a_rivals_scores_equal_those_worked_out_with_pandas_and_the_scores_package(ours, cli):
    table = vendor().sample(frac=0.97, random_state=0)
    table = table.assign(
        **{name: (table.t2m + z).round(2) for name, z in zip(QUANTILE_NAMES, NORMAL_QUANTILES, strict=True)}
    )
    imported(cli, table)
    cases = pd.DataFrame({"made": times(ours.made_at.repeat(48) / 3600), "valid": times(ours.valid.ravel())})
    cases["observed"] = TRUTH.t2m_at(ours.valid.ravel())
    paired = pd.merge_asof(cases, table.sort_values("known_at"), left_on="made", right_on="known_at", by="valid")
    paired = paired.dropna()
    error, found = paired.t2m - paired.observed, figures(cli)

    own, rmse = found.loc["vendor", "hourly", ""], np.sqrt((error**2).mean())
    observed = xr.DataArray(paired.observed)
    pinball = [scores.continuous.quantile_score(xr.DataArray(paired[f"q{q}"]), observed, q / 100) for q in LEVELS[1:-1]]
    expected = {"bias": error.mean(), "mae": error.abs().mean(), "rmse": rmse, "crps": 2 * np.mean(pinball)}
    expected["coverage_80"] = paired.observed.round(2).between(paired.q10, paired.q90).mean()
    assert own.value[list(expected)].to_dict() == approx(expected, abs=1e-6)
    assert own["count"]["mae"] == len(paired)
    assert found.value["auto", "hourly", "vendor", "skill"] == approx(1 - 1 / rmse, abs=1e-6)
    assert found.value["vendor", "hourly", "auto", "skill"] == approx(1 - rmse, abs=1e-6)

    first_night = paired[(paired.valid - paired.made).dt.total_seconds().between(12 * 3600, 26 * 3600)]
    nights = first_night.groupby("made").agg({"t2m": "min", "observed": "min", "valid": "size"}).query("valid == 14")
    assert found.value["vendor", "low", "", "bias"] == approx((nights.t2m - nights.observed).mean(), abs=1e-6)
    assert (
        found["count"]["vendor", "low", "", "bias"] == found["count"]["auto", "low", "vendor", "own_mae"] == len(nights)
    )
    misses = ((nights.observed <= 0) & (nights.t2m > 0)).sum()
    assert (
        0
        < misses
        == found.value["vendor", "frost", "", "misses"]
        == found.value["auto", "frost", "vendor", "rival_misses"]
    )


def test_a_rival_has_only_the_scores_that_its_columns_allow(ours, cli):
    table = vendor()
    imported(cli, table, "plain")
    imported(cli, table.assign(q10=table.t2m - 1, q90=table.t2m + 2), "ranged")
    found = figures(cli)
    plain, ranged = (set(found.loc[name, "hourly", ""].index) for name in ("plain", "ranged"))
    assert ranged - plain == {"coverage_80", "width_80", "below_q10", "below_q90"}
    assert not {"crps", "coverage_90"} & ranged
    assert found.value["ranged", "hourly", "", "width_80"] == 3
    assert "nan" not in cli("verify", "--by", "month").stdout
    cli("report", "--out", "page.html")


@pytest.mark.parametrize("trick", ["gaps", "later", "shorter"])
def test_a_rival_that_is_just_as_good_gains_nothing_from_a_trick(workspace, cli, trick):
    def error(valid, lead):
        return np.where((valid - START) // 24 % 3, 0.5, 4) * lead / 48

    run = off_by(error(ISSUED[:, None] + np.arange(1, 49), np.arange(1, 49)), TRUTH, ISSUED, kind="live")
    store(workspace, TRUTH, run)
    table = vendor(ISSUED, 48, error)
    if trick == "gaps":  # it skips the hard days
        table = table[(table.valid - times([START])[0]).dt.days % 3 > 0]
    elif trick == "shorter":
        table = table[table.valid - table.known_at <= pd.Timedelta(hours=12)]
    else:  # it has perfect runs, a second after ours
        table = pd.concat([table, vendor(ISSUED + 1 / 3600, 24, lambda valid, lead: 0)])
    imported(cli, table)
    found = figures(cli).value
    assert found["vendor", "hourly", "auto", "skill"] == found["auto", "hourly", "vendor", "skill"] == 0
    verdict = " ".join(cli("verify", "--model", "vendor").stdout.split())
    own = f"{found['vendor', 'hourly', '', 'mae']:.1f} °C"
    assert f"Off by {own}" in verdict
    assert f"On the same hours auto was off by {own}" in verdict
    assert "No clear difference from auto" in verdict


def test_a_backtest_gives_the_rival_only_what_was_known_at_the_issue_hour(workspace, cli):
    run = off_by(1, TRUTH, ISSUED)
    run.made_at[:] = 2 * 10**9
    store(workspace, TRUTH, run)
    imported(cli, pd.concat([vendor(ISSUED, 48, lambda *_: 2), vendor(ISSUED + 0.2, 24, lambda *_: 0)]))
    assert figures(cli, "--backtest").value["vendor", "hourly", "", "mae"] == 2


def test_importing_a_rival_changes_none_of_our_forecasts(stock, cli):
    record = stock(40)
    replay = [
        "backtest",
        "--model",
        "nwp",
        "--model",
        "local",
        "--from",
        times([record.history.end - 60])[0].isoformat(),
    ]

    def forecasts():
        cli(*replay)
        return Tempcast().export("forecasts", backtest=True).drop(columns="made_at", errors="ignore")

    before = forecasts()
    hours = record.history.hours[48:]
    imported(
        cli, pd.DataFrame({"known_at": times(hours - 48), "valid": times(hours), "t2m": record.history["t2m"][48:]})
    )
    assert forecasts().equals(before)
    assert figures(cli, "--backtest").value["vendor", "hourly", "", "mae"] < 0.001


def test_a_weather_model_is_scored_like_a_rival_when_asked_for_and_can_be_removed(ours, cli):
    imported(cli, vendor())
    pd.concat([vendor().assign(model="icon"), vendor(error=lambda *_: 9).assign(model="typo")]).to_csv("nwp.csv")
    cli("import", "nwp.csv", "--guidance")
    assert set(figures(cli).index.levels[0]) == {"auto", "vendor"}
    found = figures(cli, "--guidance")
    assert found.loc["icon", "hourly", ""].equals(found.loc["vendor", "hourly", ""])
    assert set(figures(cli, "--model", "TYPO").index.levels[0]) == {"typo"}

    assert "Add --guidance" in cli("rivals", "remove", "typo", "--yes", code=2).stderr
    cli("rivals", "remove", "typo", "--guidance", "--yes")
    assert Tempcast().rivals()[["name", "kind"]].to_numpy().tolist() == [["vendor", "rival"], ["icon", "guidance"]]


def test_rivals_are_watched_listed_and_removed(ours, cli, tmp_path, travel):
    travel.move_to(int(TRUTH.end) * 3600)
    (tmp_path / "feed").mkdir()
    vendor().to_csv("feed/a.csv", index=False)
    cli("sites", "set", "--model", "persistence")
    for _ in range(2):
        assert f"Watched for vendor: {tmp_path}/feed/*" in cli("sites", "watch", "feed", "--rival", "vendor").stdout
        assert "vendor" in cli("rivals").stdout
        cli("daily", "--offline", "--no-pages")
        [listed] = Tempcast().rivals().to_dict("records")
        assert (listed["rows"], listed["from"]) == (len(vendor()), vendor().valid.min())
        cli("rivals", "remove", "Vendor", input="n\n", code=1)
        cli("rivals", "remove", "Vendor", input="y\n")
        assert Tempcast().rivals().empty
    assert "no rival or weather model 'vendor'" in cli("rivals", "remove", "vendor", code=1).stderr


def test_a_correction_wins_and_can_be_undone(ours, cli):
    imported(cli, vendor(error=lambda *_: 2))
    assert "6,192 rows, 0 of them new or changed" in imported(cli, vendor(error=lambda *_: 2)).stdout
    imported(cli, vendor(error=lambda *_: 3))
    assert figures(cli).value["vendor", "hourly", "", "bias"] == 3
    assert "6,192 rows of forecasts are as they were" in cli("import", "--undo").stdout
    assert figures(cli).value["vendor", "hourly", "", "bias"] == 2


def test_two_rivals_with_one_header_keep_their_own_units_and_clocks(ours, cli):
    table = vendor(error=lambda *_: 2)
    table["q10"], table["q90"] = table.t2m - 1, table.t2m + 1
    american = table.assign(**{name: table[name] * 1.8 + 32 for name in ("t2m", "q10", "q90")})
    for name in ("known_at", "valid"):
        american[name] = american[name].dt.tz_convert("-05:00").dt.tz_localize(None)
    imported(cli, american, "american", "--unit", "t2m=degF", "--tz", "-05:00")
    imported(cli, table, "metric")
    found = figures(cli).value
    assert [found[name, "hourly", "", score] for name in ("american", "metric") for score in ("bias", "width_80")] == [
        2
    ] * 4


def test_wrong_files_and_names_are_refused_with_their_cause(ours, cli):
    table = vendor()
    assert "lacks known_at" in imported(cli, table.drop(columns="known_at"), code=1).stderr
    assert "'a', 'b'" in imported(cli, pd.concat([table.assign(model="a"), table.assign(model="b")]), code=1).stderr
    assert "out of order" in imported(cli, table.assign(q10=table.t2m + 1, q90=table.t2m - 1), code=1).stderr
    assert "own models" in imported(cli, table, "AUTO", code=2).stderr
    assert "either --rival" in imported(cli, table, "vendor", "--guidance", code=2).stderr
    assert "'q25' was left out" in imported(cli, table.assign(q25=table.t2m), "vendor", "--dry-run").stderr
    assert Tempcast().rivals().empty
    imported(cli, vendor(np.array([START - 100.0]), error=lambda *_: 0).assign(t2m=5))
    assert "vendor has no forecast that was known when" in " ".join(cli("verify").stdout.split())
