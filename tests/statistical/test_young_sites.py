"""`auto` with guidance and few readings or none."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from benchmarks.protocol import coverage, rmse
from tempcast.core.forecast import Run
from tempcast.core.guidance import FIELDS
from tempcast.core.history import History
from tempcast.engine.predicting import Forecaster, forecast_from
from tempcast.engine.training import train_model
from tempcast.testing.weather import made_up_record

RUN = Run("auto", "backtest")
WHOLE = made_up_record(40)
NOW = WHOLE.history.start + 25 * 24
LATER = np.arange(NOW, NOW + 10 * 24, 7)


def site(days, warmer=0.0, hours_of_day=range(24)):
    """Its readings begin so many days before NOW."""
    history = WHOLE.history.between(NOW + 1 - days * 24, WHOLE.history.end)
    history.values[:, 0] += warmer
    history.values[~np.isin(history.hours % 24, hours_of_day)] = np.nan
    return replace(WHOLE, history=history)


def first_forecast(record, hours=48):
    known = record.until(NOW)
    draft = Forecaster.of(train_model(known, "auto", {}, hours)).draft(known, np.array([NOW]), hours)
    return draft.forecasts(record.site, RUN, hours, 0), " ".join(draft.prediction.notes)


def width(forecasts):
    return forecasts.quantile(90) - forecasts.quantile(10)


def test_without_readings_it_is_the_consensus_for_a_week_and_claims_no_yardstick():
    forecast, notes = first_forecast(site(0), 168)
    raw = forecast.references["nwp"]
    assert rmse(forecast.t2m, raw) < 0.4
    assert np.abs(forecast.t2m[0, 144:] - forecast.t2m[0, 48:72]).max() < 0.01  # the guidance ends after three days
    assert 4 < width(forecast)[0, 23] < width(forecast)[0, 60] < width(forecast)[0, 100]
    assert np.isnan(forecast.references["persistence"]).all()
    assert "Nothing has been learned" in notes


def test_it_learns_a_cold_hollow_step_by_step_and_says_how_far_it_is():
    errors, widths = [], []
    for days in (0, 1, 3, 12):
        forecast, notes = first_forecast(site(days, warmer=-3))
        errors.append(np.mean(forecast.t2m - WHOLE.history.t2m_at(forecast.valid) + 3))
        widths.append(width(forecast).mean())
        assert not days or f"Learned from {days} day" in notes
    assert errors[0] > 3 > errors[1] > errors[2] > abs(errors[3])
    assert abs(errors[3]) < 0.8
    assert widths[3] < widths[2] < widths[0]


def test_readings_of_the_night_alone_correct_the_night_and_leave_the_day_wide():
    record = site(20, warmer=-3, hours_of_day=range(9))
    forecasts = forecast_from(train_model(record.until(NOW), "auto", {}, 48), record, LATER, RUN)
    is_night, is_day = (np.isin(forecasts.valid % 24, hours) for hours in (range(1, 8), range(14, 19)))
    truth = WHOLE.history.t2m_at(forecasts.valid)
    assert_allclose(np.nanmean((forecasts.t2m - truth)[is_night]), -3, atol=0.4)
    assert abs(np.nanmean((forecasts.t2m - truth)[is_day])) < 2
    assert width(forecasts)[is_day].mean() > 1.5 * width(forecasts)[is_night].mean()
    assert 0.7 < coverage(forecasts, np.where(is_night, truth - 3, np.nan)) < 0.95
    assert "hours of the day have few readings or none" in first_forecast(record)[1]


def test_the_curve_does_not_jump_where_a_biased_model_ends():
    given = WHOLE.guidance
    regional = given.model == 0
    given = replace(given, values=given.values + 2 * np.outer(regional, np.array(FIELDS) == "t2m"))
    whole = replace(site(20), guidance=given)
    cut_short = replace(whole, guidance=given.where(~regional | (given.valid - given.known_at // 3600 < 30)))
    trained = train_model(cut_short.until(NOW), "auto", {}, 48)
    with_it, without = (forecast_from(trained, each, NOW + 24 * np.arange(12), RUN) for each in (whole, cut_short))
    assert np.nanmean((with_it.references["nwp"] - without.references["nwp"])[:, 30:]) > 1.5
    assert abs((with_it.t2m - without.t2m)[:, 30:].mean()) < 0.4


@pytest.fixture(scope="module")
def week():
    return train_model(site(9).until(NOW), "auto", {}, 168)


@pytest.mark.parametrize("field", FIELDS)
def test_each_field_of_the_guidance_counts_once_it_is_known_and_never_before(week, field):
    record, given = site(9), WHOLE.guidance

    def changed_from(hour):
        values = given.values + 1.5 * np.outer(given.known_at >= hour * 3600, np.array(FIELDS) == field)
        return forecast_from(week, replace(record, guidance=replace(given, values=values)), LATER[:4], RUN).quantiles

    unchanged = changed_from(WHOLE.history.end + 1)
    assert_array_equal(changed_from(NOW + 1)[0], unchanged[0])
    assert np.abs(changed_from(NOW)[0] - unchanged[0]).max() > 1e-4


def test_a_first_frost_that_only_the_guidance_sees_is_believed_with_a_wider_range():
    """The days so far were all alike, so that history alone has forecast them as well as the guidance has."""
    hours, given = WHOLE.history.hours, WHOLE.guidance
    calm = 9 - 4 * np.cos(2 * np.pi * (hours - 4) / 24) + np.random.default_rng(0).normal(0, 0.5, len(hours))
    t2m = given.values[:, 0] - WHOLE.history.t2m_at(given.valid) + calm[given.valid - hours[0]]
    record = replace(WHOLE, history=History.of(hours, {"t2m": calm}), guidance=with_t2m(given, t2m))
    trained = train_model(record.until(NOW), "auto", {}, 48)
    cold = replace(record, guidance=with_t2m(given, t2m - 9 * np.clip((given.valid - NOW) / 24, 0, 1)))
    mild, frosty = (forecast_from(trained, each, np.array([NOW]), RUN) for each in (record, cold))
    unbiased = frosty.references["nwp"] - 0.5  # the two weather models run 0.5 °C warm
    assert abs((frosty.t2m - unbiased)[0, 24:32].mean()) < 1
    assert frosty.extremes[frosty.extremes["kind"] == "low"]["chance"][0] > 0.9
    assert width(frosty)[0, 26:30].mean() > 1.3 * width(mild)[0, 26:30].mean()


def with_t2m(guidance, t2m):
    return replace(guidance, values=np.column_stack([t2m, guidance.values[:, 1:]])).where(~np.isnan(t2m))
