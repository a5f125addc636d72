import io

import numpy as np
import pandas as pd
import pytest

from tempcast import Tempcast
from tempcast.core import clock
from tempcast.core.forecast import LEVELS, QUANTILE_NAMES


def table(result):
    return pd.read_csv(io.StringIO(result.stdout))


def paths(scenarios):
    return scenarios.pivot(index="member", columns="valid", values="t2m")


@pytest.fixture
def served(cli, stock, travel):
    stock(days=30, end=clock.current_hour() - 3, guided=False)
    return table(cli("forecast", "--offline", "--format", "csv"))


def test_any_number_of_scenarios_has_the_published_quantiles(cli, served):
    every = table(cli("export", "scenarios"))
    assert list(every) == ["site", "model", "issued", "member", "lead", "valid", "t2m"]
    assert list(every.lead[:48]) == list(served.lead) and set(every.issued) == set(served.issued)
    width = (served.q90 - served.q10).to_numpy()
    for count, tolerance in ((None, 0.015), (50, 0.04), (1000, 0.015)):
        members = paths(Tempcast().export("scenarios", members=count))
        assert len(members) == (count or 480)
        quantiles = np.percentile(members, LEVELS, axis=0, method="hazen")
        assert (np.abs(quantiles - served[list(QUANTILE_NAMES)].T) <= tolerance * width + 0.01).all(axis=None)
        # They are paths, not hours drawn one by one.
        assert np.corrcoef(members.iloc[:, 20], members.iloc[:, 21])[0, 1] > 0.8


def test_degree_days_and_their_ranges_are_those_of_the_scenarios(cli, served):
    [day] = Tempcast().degree_days(offline=True).itertuples()
    heating = (18 - paths(table(cli("export", "scenarios"))).filter(like=day.date)).clip(lower=0).sum(axis=1) / 24
    expected = [heating.mean(), *heating.quantile([0.1, 0.9])]
    assert [day.heating, day.heating_q10, day.heating_q90] == pytest.approx(expected, abs=0.06)


def test_scenarios_outlive_a_new_version_corrected_readings_and_other_looks(cli, served, workspace):
    before = cli("export", "scenarios", "--members", 20).stdout
    workspace.db.execute("UPDATE history SET t2m = t2m + 2")
    cli("train")
    cli("forecast", "--offline", "--hours", 12)
    cli("forecast", "--offline", "--model", "persistence")
    assert cli("export", "scenarios", "--members", 20).stdout == before


def test_hourly_forecasts_keep_one_ensemble_and_two_briefings_a_day(cli, stock, travel, workspace):
    now = clock.current_hour()
    stock(days=30, end=now + 72, readings_until=now)
    for _ in range(13):
        assert "Tonight's low" in cli("forecast", "--offline").stdout
        travel.shift(3600)
    assert workspace.db.execute("SELECT count(*), count(briefing) FROM forecasts").fetchone() == (13, 2)
    assert workspace.db.execute("SELECT count(*) FROM details").fetchone()[0] <= 2
    assert set(table(cli("export", "scenarios", "--members", 1)).issued) == {clock.iso(now + 12)}


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["scenarios"], 1, "no served forecast with scenarios for made-up"),
        (["scenarios", "--members", "0"], 2, "from 1 to 10,000"),
        (["scenarios", "--backtest"], 2, "of the served forecast"),
        (["forecasts", "--members", "5"], 2, "goes with `export scenarios`"),
    ],
)
def test_bad_input_names_its_cause(cli, stock, arguments, code, message):
    stock(days=2, guided=False)
    assert message in cli("export", *arguments, code=code).stderr
