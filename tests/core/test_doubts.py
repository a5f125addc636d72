from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from tempcast.core.cases import cut
from tempcast.core.doubts.doubt import NEVER, Mark
from tempcast.core.site import Origin
from tempcast.testing.weather import START, made_up_record

DAYS = 21
AT = 17 * 24 + 18  # an evening, as a position in the history

SENSOR_FAULTS = {
    "indoors": lambda t2m: 21 + 0.2 * np.sin(np.arange(len(t2m))),
    "broken": lambda t2m: np.full(len(t2m), -40.0),
    "dead": lambda t2m: np.full(len(t2m), t2m[0]),
    "fahrenheit": lambda t2m: t2m * 1.8 + 32,
    "warm": lambda t2m: t2m + 13,
    "clock": lambda t2m: np.roll(t2m, 12),
}
GUIDANCE_FAULTS = {
    "warm": lambda t2m: t2m + 8,
    "cold": lambda t2m: t2m - 11,
    "fahrenheit": lambda t2m: t2m * 1.8 + 32,
    "flat": lambda t2m: np.full(len(t2m), 1.0),
}


def weather(guided=True, seed=0):
    """Made-up weather with its gaps filled, so that a fault's hours can be counted."""
    record = made_up_record(DAYS, guided=guided, seed=seed)
    t2m, hours = record.history["t2m"], record.history.hours
    t2m[:] = np.interp(hours, hours[~np.isnan(t2m)], t2m[~np.isnan(t2m)])
    return record


def spoil_readings(record, spoil, first, count):
    rows = slice(first, first + count)
    record.history["t2m"][rows] = spoil(record.history["t2m"][rows])
    return record


def spoil_guidance(record, spoil, rows):
    record.guidance.values[rows, 0] = spoil(record.guidance.values[rows, 0])
    return record


def arrived_on(record, *days):
    return np.isin((record.guidance.known_at // 3600 - START) // 24, days)


def lost(record):
    """The positions of the readings that are neither trained on nor scored against."""
    return np.flatnonzero(np.isnan(record.truth["t2m"])).tolist()


def seen(record, *positions):
    """All that a model can read of the last four days and the next two."""
    cases = cut(record, START + np.array(positions), 48, 96)
    guidance = cases.guidance(np.arange(-95, 49)).t2m.reshape(len(cases), -1)
    return np.column_stack([cases.past("t2m", 96), cases.past_mean("t2m", 48), cases.disagreement, guidance])


@pytest.mark.parametrize("guided", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_sound_weather_raises_no_doubt(guided, seed):
    assert weather(guided, seed).verdict.doubts == []


@pytest.mark.parametrize("guided", [True, False])
@pytest.mark.parametrize("fault", ["indoors", "broken", "fahrenheit", "warm"])
@pytest.mark.parametrize("hours", [1, 2, 48])
def test_a_fault_is_as_if_missing_from_its_first_hour_and_the_next_reading_is_trusted(fault, hours, guided):
    record = spoil_readings(weather(guided), SENSOR_FAULTS[fault], AT, hours)
    missing = weather(guided)
    missing.history.values[AT : AT + hours] = np.nan
    assert lost(record) == list(range(AT, AT + hours))
    issued = [AT - 1, AT, AT + hours - 1, AT + hours]
    assert_allclose(seen(record, *issued), seen(missing, *issued), atol=1e-4)


@pytest.mark.parametrize("guided", [True, False])
def test_repeats_are_used_until_they_are_too_many_and_then_taken_back(guided):
    record = spoil_readings(weather(guided), SENSOR_FAULTS["dead"], AT, 24)
    early, late = cut(record, START + AT + np.array([2, 10]), 1, 24).past("t2m", 3)
    assert_allclose(early, record.history["t2m"][AT])
    assert np.isnan(late).all()
    assert lost(record) == list(range(AT + 1, AT + 24))


def test_fog_may_hold_a_thermometer_of_whole_degrees_for_most_of_a_day():
    record = spoil_readings(weather(guided=False), SENSOR_FAULTS["dead"], AT, 18)
    record.history["t2m"][AT + 18 :] += record.history["t2m"][AT] + 1 - record.history["t2m"][AT + 18]
    record.history["t2m"][:] = record.history["t2m"].round()
    assert lost(record) == []


def test_a_sensor_that_goes_indoors_without_a_step_has_lost_its_daily_cycle():
    record = weather()
    record.history["t2m"][:] += 20 - record.history["t2m"][AT - 4]
    record.guidance.values[:, 0] += 20 - weather().history["t2m"][AT - 4]
    doubts = spoil_readings(record, SENSOR_FAULTS["indoors"], AT - 3, 48).recent_doubts(START + AT + 44)
    assert Mark.INDOORS in {doubt.mark for doubt in doubts}


@pytest.mark.parametrize("guided", [True, False])
def test_a_clock_that_is_half_a_day_out_is_noticed(guided):
    record = weather(guided)
    record.history["t2m"][-72:] = record.history["t2m"][-84:-12].copy()
    assert Mark.CLOCK in {doubt.mark for doubt in record.recent_doubts(record.history.end)}
    assert set(range(len(record.history) - 48, len(record.history))) <= set(lost(record))


@pytest.mark.parametrize("guided", [True, False])
def test_a_front_that_nothing_foresaw_is_kept(guided):
    record = spoil_readings(weather(guided), lambda t2m: t2m - np.minimum(4 * np.arange(len(t2m)), 12), AT, 999)
    assert record.verdict.doubts == []
    assert (cut(record, np.array([START + AT + 4]), 1, 1).disagreement[0] < -8) == guided


def test_a_hollow_keeps_its_cold_nights():
    record = weather()
    for night in (9, 12, 13, 17):
        spoil_readings(record, lambda t2m: t2m - [3, 5, 6, *[7] * 9], night * 24 + 19, 12)
    assert record.verdict.doubts == []


def test_a_storm_s_sudden_cold_counts_again_once_it_has_eased():
    record = spoil_readings(weather(), lambda t2m: t2m - np.linspace(11, 0, 8), AT, 8)
    [doubt] = record.verdict.doubts
    assert (doubt.noticed, doubt.cleared < NEVER, lost(record)) == (START + AT, True, [])
    assert lost(record.until(START + AT + 1)) == [AT, AT + 1]


def test_a_reanalysis_has_no_sensor_to_doubt():
    record = spoil_readings(weather(), SENSOR_FAULTS["warm"], AT, 12)
    assert replace(record, site=replace(record.site, origin=Origin("reanalysis", "ERA5"))).verdict.doubts == []


@pytest.mark.parametrize("fault", GUIDANCE_FAULTS)
def test_faulty_runs_give_way_to_the_run_before_and_the_next_sound_run_is_trusted(fault):
    record = weather()
    rows = arrived_on(record, 16, 17)
    missing = replace(record, guidance=record.guidance.where(~rows))
    spoil_guidance(record, GUIDANCE_FAULTS[fault], rows)
    issued = [16 * 24 - 1, 16 * 24, 17 * 24 + 6, 18 * 24]
    assert_array_equal(seen(record, *issued), seen(missing, *issued))
    assert {doubt.model for doubt in record.verdict.doubts} == {"alpha", "beta"}


def test_guidance_that_steps_up_part_way_keeps_its_hours_before_the_step():
    record = weather()
    rows = record.guidance.valid >= START + AT + 3
    missing = replace(record, guidance=record.guidance.where(~rows))
    assert_array_equal(seen(spoil_guidance(record, lambda t2m: t2m + 10, rows), AT), seen(missing, AT))


def test_a_cold_front_in_the_guidance_is_kept():
    record = weather()
    assert spoil_guidance(record, lambda t2m: t2m - 10, record.guidance.valid >= START + AT).verdict.doubts == []


def test_a_run_that_jumps_counts_again_when_the_readings_follow_it():
    record = weather()
    spoil_guidance(record, lambda t2m: t2m + 8, arrived_on(record, 17, 18, 19, 20))
    spoil_readings(record, lambda t2m: t2m + np.minimum(3 * np.arange(len(t2m)), 8), 17 * 24 - 1, 999)
    doubts = record.verdict.doubts
    assert [(doubt.model, doubt.noticed - START) for doubt in doubts] == [("alpha", 17 * 24), ("beta", 17 * 24)]
    assert cut(record, START + 17 * 24 + np.array([1, 12]), 1, 1).guidance().age.max(axis=(1, 2)).tolist() == [26, 13]


def test_a_run_that_jumps_towards_the_readings_is_trusted_at_once():
    record = weather()
    assert spoil_guidance(record, lambda t2m: t2m + 9, ~arrived_on(record, 17, 18, 19, 20)).verdict.doubts == []


def test_a_model_that_was_always_far_from_the_others_and_the_readings_is_outvoted():
    record = weather()
    two = record.guidance
    rows = np.append(np.arange(len(two)), np.flatnonzero(two.model == 0))
    model = np.append(two.model, np.full(len(rows) - len(two), 2))
    three = type(two)((*two.models, "gamma"), model, two.known_at[rows], two.valid[rows], two.values[rows])
    record = spoil_guidance(replace(record, guidance=three), lambda t2m: t2m + 15, model == 2)
    assert [(doubt.model, doubt.mark) for doubt in record.verdict.doubts] == [("gamma", Mark.OUTLIER)]
    assert np.isnan(cut(record, np.array([START + AT]), 48, 1).guidance().t2m[:, :, 2]).all()


@given(
    faults=st.lists(
        st.tuples(st.sampled_from([*SENSOR_FAULTS.values()]), st.integers(AT - 80, AT), st.integers(1, 60)), max_size=2
    ),
    of_guidance=st.tuples(st.sampled_from([*GUIDANCE_FAULTS.values()]), st.lists(st.integers(14, 19), max_size=3)),
    guided=st.booleans(),
    seed=st.integers(0, 9),
)
def test_each_verdict_uses_only_what_was_known_at_the_time(faults, of_guidance, guided, seed):
    record = weather(guided, seed)
    record.history.late[seed::3] = True
    for fault in faults:
        spoil_readings(record, *fault)
    spoil_guidance(record, of_guidance[0], arrived_on(record, *of_guidance[1]))
    issued = np.arange(AT - 80 + seed, AT + 50, 13)
    live = np.vstack([seen(record.until(START + position), position) for position in issued])
    assert_allclose(seen(record, *issued), live, atol=1e-4)
