"""Replies recorded from the real service."""

import json

import numpy as np
import pytest

from tempcast.plugin import ServiceError
from tempcast.sources.http import Effort
from tempcast.sources.open_meteo import client, places, reply
from tests.data import seconds


@pytest.fixture
def sample(shared):
    return lambda name: (shared / "samples/open-meteo" / name).read_bytes()


@pytest.mark.parametrize(
    ("name", "latitude", "time", "column", "value"),
    [
        ("archive_local_time_kmh", 32.09, "2026-07-21T04:00Z", "temperature_2m", 27.2),
        ("archive_local_time_kmh", 32.09, "2026-07-21T04:00Z", "surface_pressure", 1012.4),
        ("archive_half_hour_zone", -34.76, "2025-01-10T00:00+09:30", "temperature_2m", 20.3),
        ("archive_multi_location", 43.90, "2025-06-15T00:00Z", "temperature_2m", 25.0),
        ("archive_sea_point", -12.5, "2022-12-29T09:00Z", "temperature_2m", 25.2),
        ("forecast_7_days", -15.75, "2023-10-25T03:00Z", "temperature_2m", 23.1),
        ("forecast_half_hour_zone", -34.76, "2026-07-16T00:00+09:30", "temperature_2m", 6.5),
        ("forecast_two_models_one_covers", 52.28, "2026-10-03T11:00Z", "temperature_2m", 19.3),
        ("previous_runs_two_models", 52.28, "2026-10-03T18:00Z", "temperature_2m_previous_day1_icon_seamless", 13.6),
        ("previous_runs_two_models", 52.28, "2026-10-03T18:00Z", "temperature_2m_previous_day1_gfs_seamless", 14.7),
        ("single_run", 52.27, "2026-09-01T00:00Z", "temperature_2m", 14.7),
    ],
)
def test_a_sample_gives_its_known_value(sample, name, latitude, time, column, value):
    place = reply.parse(sample(f"{name}.json"))[-1]
    assert place.latitude == pytest.approx(latitude, abs=0.01)
    assert place[column][place.seconds == seconds([time])] == pytest.approx([value])


@pytest.mark.parametrize(("name", "factor"), [("archive_local_time_kmh", 0.27778), ("archive_multi_location", 0.51444)])
def test_wind_becomes_metres_a_second(sample, name, factor):
    raw = json.loads(sample(f"{name}.json"))
    speeds = np.array((raw[0] if isinstance(raw, list) else raw)["hourly"]["wind_speed_10m"])
    assert reply.parse(sample(f"{name}.json"))[0]["wind_speed_10m"] == pytest.approx(speeds * factor, rel=1e-4)


def test_hours_relabelled_to_a_half_hour_zone_never_become_history(sample):
    with pytest.raises(ValueError, match="not successive UTC hours"):
        reply.parse(sample("archive_half_hour_zone.json"))[0].within((0, 10**6))


def test_a_daily_reply_is_refused(sample):
    with pytest.raises(ValueError, match="without hourly values"):
        reply.parse(sample("archive_three_models_daily.json"))


def test_bare_nan_means_no_coverage(sample):
    with pytest.raises(ServiceError, match="no data for this place"):
        reply.parse(sample("no_coverage_bare_nan.txt"))


@pytest.mark.parametrize(
    ("before", "after", "problem"),
    [
        ("19.3,", "", "unequal length"),
        ("19.3", '"warm"', "without hourly values"),
        ("19.3", "1e999", "without hourly values"),
        ("19.3", "Unexpected error while streaming data: timeout", "streaming data: timeout"),
        ("\\u00b0C", "\\u00b0F", "temperature_2m in °F"),
    ],
)
def test_a_spoilt_reply_is_refused(sample, before, after, problem):
    with pytest.raises(ValueError, match=problem):
        reply.parse(sample("forecast_two_models_one_covers.json").replace(before.encode(), after.encode()))


def test_the_reason_is_taken_from_an_error(sample):
    reason = client.OpenMeteo("", "", Effort(1, 1)).reason(sample("error_400_bad_variable.json").decode())
    assert reason.startswith("Cannot initialize") and "invalid String value lksdfj" in reason


def test_place_names(sample):
    found = places.parse(sample("geocoding_hollywood.json"))
    assert (len(found), found[0].latitude, found[0].longitude, found[0].admin1) == (10, 26.0112, -80.14949, "Florida")
    assert places.parse(sample("geocoding_no_match.json")) == []


@pytest.mark.parametrize(
    ("url", "paid"),
    [
        ("https://archive-api.open-meteo.com/v1/archive", "https://customer-archive-api.open-meteo.com/v1/archive"),
        ("https://customer-api.open-meteo.com/v1/forecast", "https://customer-api.open-meteo.com/v1/forecast"),
        ("http://127.0.0.1:8080/v1/forecast", "http://127.0.0.1:8080/v1/forecast"),
    ],
)
def test_a_key_goes_to_the_paid_host(url, paid):
    assert client.customer_url(url) == paid
