from dataclasses import replace
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
import scores
import xarray as xr
from hypothesis import assume, given
from hypothesis import strategies as st

from tempcast.core.forecast import LEVELS
from tempcast.verification.axes import BY, LEAD
from tempcast.verification.truth import on_clock
from tests.data import hour, read_history
from tests.verification.made_up import SITE, START, card_of, daily_cycle, made_up, off_by, series, valid_hours

approx = pytest.approx


def test_scores_of_four_hours_worked_by_hand():
    figures = card_of(made_up([START], [[13, 9, 10, 2.3]]), series([0, 10, 10, 10, 0.3])).overall
    expected = {  # the errors are 3, -1, 0 and 2
        "bias": (1, 4),
        "mae": (1.5, 4),
        "rmse": (3.5**0.5, 4),
        "over_share": (0.5, 4),
        "over_size": (2.5, 2),
        "under_share": (0.25, 4),
        "under_size": (1, 1),
        "far_over_share": (0.25, 4),
        "coverage_80": (0.5, 4),
        "width_80": (2.56, 4),
        "below_q50": (0.625, 4),
    }
    for name, (value, count) in expected.items():
        assert (figures[name].value, figures[name].count) == (approx(value), count), name


def test_the_scores_package_agrees_on_real_weather_with_gaps(shared):
    truth = read_history(shared / "data" / "sao_paulo.csv")
    issued = hour("2021-01-01") + 73 * np.arange(200)
    observed = xr.DataArray(truth.t2m_at(valid_hours(issued)), dims=["issued", "lead"])
    earlier = [np.nan_to_num(truth.t2m_at(valid_hours(issued) - back), nan=20) for back in (48, 72)]
    run = made_up(issued, earlier[0], spread=3, persistence=earlier[1])
    card, forecast = card_of(run, truth), observed.copy(data=run.t2m)
    assert card.overall["mae"].count == observed.count() < observed.size

    oracles = {"bias": scores.continuous.additive_bias, "mae": scores.continuous.mae, "rmse": scores.continuous.rmse}
    for name, oracle in oracles.items():
        assert card.overall[name].value == approx(float(oracle(forecast, observed)))
    pinball = [
        scores.continuous.quantile_score(observed.copy(data=run.quantile(level)), observed, level / 100)
        for level in LEVELS[1:-1]
    ]
    assert card.overall["crps"].value == approx(2 * np.mean(pinball))
    ratio = oracles["rmse"](forecast, observed) / oracles["rmse"](observed.copy(data=earlier[1]), observed)
    assert card.against("persistence")["all"]["skill"].value == approx(1 - float(ratio))


def test_spans_pool_their_leads_before_taking_the_root():
    truth = series(np.zeros(100))
    card = card_of(off_by(np.repeat([1, 2, 3, 4], 12), truth, [START, START + 24]), truth)
    found = {span: (each["rmse"].value ** 2, each["rmse"].count) for span, each in card.hourly(card.spans).items()}
    assert found == {
        "1-12": (approx(1), 24),
        "1-24": (approx(2.5), 48),
        "1-36": (approx(14 / 3), 72),
        "1-48": (approx(7.5), 96),
    }


@pytest.mark.parametrize("cut_short", ["horizon", "now", "outage"])
def test_leads_are_compared_on_the_same_forecasts(cut_short):
    """Every lead is 1 °C off, but in a hard spell 5 °C, and that spell has only its short leads."""
    issued = START + 72 * np.arange(6)
    temperatures, curves = np.zeros(72 * 6), np.ones((6, 48))
    curves[-1] = 5
    if cut_short == "horizon":
        curves[-1, 12:] = np.nan
    elif cut_short == "now":
        temperatures = temperatures[: 72 * 5 + 46]
    else:
        temperatures[72 * 5 + 13 : -2] = np.nan
    card = card_of(made_up(issued, curves), series(temperatures), by=LEAD)
    by_lead = card.hourly(LEAD)
    assert len(by_lead) == 48
    assert {(each["mae"].value, each["mae"].count) for each in by_lead.values()} == {(1, 5)}
    assert card.overall["mae"].value > 1


def test_a_stray_gap_or_one_long_forecast_costs_no_other_forecast_its_place():
    temperatures, curves = np.zeros(1000), np.ones((20, 168))
    temperatures[48], curves[1:, 48:] = np.nan, np.nan
    card = card_of(made_up(START + 24 * np.arange(20), curves), series(temperatures))
    assert card.hourly(card.spans)["1-48"]["mae"].count == 20 * 48 - 2


def test_hours_before_a_live_forecast_was_made_are_not_scored():
    run = replace(made_up([START], [[9, 9, 9, 1, 1]], kind="live"), made_at=np.array([(START + 3) * 3600 + 60]))
    mae = card_of(run, series(np.zeros(9))).overall["mae"]
    assert (mae.value, mae.count) == (1, 2)


def test_provisional_hours_are_scored_apart():
    truth, run = series([0, 1, 1, 3], provisional=np.arange(4) > 2), made_up([START], [[0, 0, 0]])
    final, provisional = (card_of(run, truth, provisional=part).overall["bias"] for part in (False, True))
    assert (final.value, final.count, provisional.value, provisional.count) == (-1, 2, -3, 1)


def test_hour_month_and_season_follow_the_sites_clock():
    issued = hour("2024-02-29T13:00Z")  # 22:00 in Tokyo
    run, truth, tokyo = made_up([issued], [[1, 2, 4]]), series(np.zeros(4), issued), replace(SITE, zone="Asia/Tokyo")
    groups = {by: card_of(run, truth, site=tokyo, by=axis).hourly(axis) for by, axis in BY.items()}
    found = {by: {group: each["bias"].value for group, each in groups[by].items()} for by in BY}
    assert found["hour"] == {"23": 1, "00": 2, "01": 4}
    assert found["month"] == {"Feb": 1, "Mar": 3}
    assert found["season"] == {"DJF": 1, "MAM": 3}


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/St_Johns", "Australia/Lord_Howe", "Asia/Kathmandu"])
def test_the_clock_agrees_with_pandas_through_its_changes(zone):
    hours = START + np.arange(9000)
    shown = pd.to_datetime(hours, unit="h", utc=True).tz_convert(zone).tz_localize(None)
    assert (on_clock(hours, ZoneInfo(zone)) == shown.to_numpy().astype("datetime64[h]").astype(int)).all()


def test_two_models_are_compared_on_the_cases_that_they_share():
    truth, issued = series(daily_cycle(20)), START + 24 * np.arange(10)
    own = off_by(np.repeat([9, 1], 5)[:, None], truth, issued)
    rival = off_by(2, truth, issued[5:], hours=24, model="dual")
    figures = card_of(own, truth, [rival]).against("dual")["all"]
    assert [figures[name].value for name in ("own_rmse", "rival_rmse", "skill")] == approx([1, 2, 0.5])
    assert figures["skill"].count == 5 * 24


@pytest.mark.parametrize(("kind", "shared_hours"), [("live", 45), ("backtest", 0)])
def test_live_forecasts_made_together_share_cases_though_one_starts_from_an_older_reading(kind, shared_hours):
    truth = series(daily_cycle(5))
    own = off_by(1, truth, [START + 6], kind=kind)
    rival = replace(off_by(4, truth, [START + 3], model="dual", kind=kind), made_at=own.made_at + 30)
    card = card_of(own, truth, [rival])
    assert ("dual" in card.rivals) == bool(shared_hours)
    if shared_hours:
        skill = card.against("dual")["all"]["skill"]
        assert (skill.value, skill.count) == (approx(0.75), shared_hours)


@given(st.integers(0, 2**32), st.integers(1, 60), st.floats(0, 0.9), st.sampled_from(["hour", "month", "season"]))
def test_the_groups_of_an_axis_add_up_to_the_whole(seed, issues, missing, by):
    random = np.random.default_rng(seed)
    truth = series(np.where(random.random(6200) < missing, np.nan, 0))
    run = made_up(START + 101 * np.arange(issues), random.normal(size=(issues, 12)))
    card, scored = card_of(run, truth, by=BY[by]), ~np.isnan(truth.t2m_at(run.valid))
    assume(card)
    parts = [each["mae"] for each in card.hourly(BY[by]).values()]
    assert sum(part.count for part in parts) == scored.sum()
    assert sum(part.count * part.value for part in parts) == approx(np.abs(run.t2m[scored]).sum())
