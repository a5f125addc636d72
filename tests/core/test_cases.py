import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from tempcast.core.cases import cut
from tempcast.core.guidance import Guidance
from tempcast.core.history import History
from tempcast.core.record import LEAD_IN, Record
from tempcast.core.site import Site
from tempcast.testing.weather import START, made_up_record

NAN = np.nan
SITE = Site("here", 50, 0)


def record_of(t2m, late=False, **parts):
    hours = START + np.arange(len(t2m))
    return Record(SITE, History.of(hours, {"t2m": np.array(t2m, float)}, late=late), **parts)


def window(record, at, hours):
    return cut(record, np.array([START + at]), 2, hours).past("t2m", hours)[0]


def test_a_gap_is_filled_from_before_for_three_hours_only():
    record = record_of([1, 2, NAN, NAN, NAN, NAN, 7])
    assert_array_equal(window(record, 6, 7), [1, 2, 2, 2, 2, NAN, 7])
    assert_array_equal(window(record, 4, 2), [2, 2])
    assert_array_equal(window(record, 5, 2), [2, NAN])


def test_a_reading_taken_after_its_hour_is_an_input_only_from_the_next():
    record = record_of([1, 2, 3, 4], late=np.array([False, False, True, False]))
    assert_array_equal(window(record, 2, 3), [1, 2, 2])
    assert_array_equal(window(record, 3, 3), [2, 3, 4])


def test_means_and_withheld_hours():
    cases = cut(record_of(range(10)), np.array([START + 9]), 2, 9)
    assert cases.past_mean("t2m", 4) == [6.5]
    assert cases.past_mean("t2m", 2, before=4) == [3.5]
    assert cases.without_readings(3).past_mean("t2m", 4) == [5.5]
    assert_array_equal(cases.without_readings(2).past("t2m", 3), [[7, NAN, NAN]])
    with pytest.raises(ValueError, match=r"needs\.window is 9"):
        cases.past("t2m", 10)


def test_guidance_is_the_newest_known_by_the_cut_off():
    known_at = np.array([START - 6, START, START + 0.5]) * 3600
    values = np.array([[t2m, NAN, NAN, NAN, NAN] for t2m in (10, 11, 12)])
    guidance = Guidance(("m",), np.zeros(3, int), known_at.astype(int), np.full(3, START + 2), values)
    record, issued = record_of([0], guidance=guidance), np.array([START])
    cases = cut(record, issued, 2, 1)
    assert_array_equal(cases.guidance().mean, [[NAN, 11]])
    assert cases.guidance().age[0, 1, 0] == 2
    assert cases.guidance(earlier=1).mean[0, 1] == 10
    assert np.isnan(cases.without_guidance().guidance().mean).all()
    assert cut(record, issued, 2, 1, made_at=START * 3600 + 1800).guidance().mean[0, 1] == 12


@given(at=st.integers(30, 200), change=st.floats(-40, 40), seed=st.integers(0, 5))
def test_inputs_depend_on_nothing_after_the_issue_hour(at, change, seed):
    record, other = made_up_record(10, seed=seed), made_up_record(10, seed=seed)
    for history in (record.history, other.history):
        history.values[at - seed % 3, 0] += 14  # a spike, or the start of a front
    other.history.values[at + 1 :] += change
    assert_array_equal(window(other, at, 30), window(record, at, 30))


def reanalysis_record(days):
    """The prompt series reads 2 °C too warm at noon and 1 °C too cold otherwise. The final one ends 5 days early."""
    final = made_up_record(days, guided=False).history
    prompt = final.until(final.end)
    prompt.values[:, 0] += np.where(final.hours % 24 == 12, 2, -1)
    return final, Record(SITE, final.until(final.end - 120), prompt)


def test_the_prompt_series_is_shifted_to_the_reanalysis_and_stands_in_for_it():
    final, record = reanalysis_record(60)
    assert_allclose(record.truth["t2m"][-120:], final["t2m"][-120:], atol=1e-6)
    assert record.truth.provisional[-1]
    assert not record.truth.provisional[:-120].any()


def test_inputs_come_from_the_prompt_series_and_not_from_final_values_that_had_yet_to_arrive():
    _, record = reanalysis_record(60)
    _, revised = reanalysis_record(60)
    revised.history.values[1000 - 120 :, 0] += 3
    assert_array_equal(window(revised, 1000, 48), window(record, 1000, 48))
    assert revised.until(START + 1000).history.end == START + 880


def test_reading_only_the_lead_in_gives_the_same_inputs():
    _, record = reanalysis_record(90)
    assert_allclose(window(record.since(START + 2000 - 48 - LEAD_IN), 2000, 48), window(record, 2000, 48), atol=1e-5)
