"""A bad input must not give a confident forecast. New York's evening here comes before a night of -1.7 °C."""

import io
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import time_machine

EVENING = pd.Timestamp("2024-11-30T23:00Z")
PLACES = {"new_york": (40.779, -73.88), "budva": (42.29, 18.84)}
SET_ASIDE = "set aside as doubtful"
QUIET = ("daily", "--offline", "--no-pages", "--quiet")


def hours(count):
    return pd.Timedelta(hours=count)


class Station:
    """A site with three weeks of real readings and guidance, trained on all but the last four days."""

    tables, stores = {}, {}

    def __init__(self, cli, shared, folder, clock, name="new_york", guided=True):
        self.cli, self.clock, self.guided = cli, clock, guided
        if name not in self.tables:
            readings = pd.read_csv(shared / f"data/{name}.csv", parse_dates=["time"], usecols=["time", "t2m"])
            guidance = pd.read_csv(shared / f"data/{name}.guidance.csv.gz")
            guidance = guidance[guidance.known_at.between("2024-11-01", "2024-12-03")]
            self.tables[name] = readings, guidance.assign(known_at=pd.to_datetime(guidance.known_at))
        self.readings, self.guidance = (table.copy() for table in self.tables[name])
        self.trained = folder / f"{name}-{guided}.db"
        if not self.trained.exists():
            self.load(-25 * 24, -96, "--site", name, "--lat", PLACES[name][0], "--lon", PLACES[name][1])
            cli("train")
            shutil.copy("store.db", self.trained)
        self.start_again()

    def start_again(self):
        shutil.copy(self.trained, "store.db")

    def last(self, count):
        return self.readings.time.between(EVENING - hours(count - 1), EVENING)

    def arrived_in_last(self, count):
        return self.guidance.known_at > EVENING - hours(count)

    def load(self, after=-96, until=0, *options):
        """Import what arrived between these hours from the evening, and move the clock to just after that."""
        period = EVENING + hours(after), EVENING + hours(until)
        self.clock.move_to((period[1] + pd.Timedelta(minutes=10)).timestamp())
        self.readings[self.readings.time.between(*period, "right")].to_csv("readings.csv", index=False)
        self.cli("import", "readings.csv", *options)
        if self.guided and (arrived := self.guidance.known_at.between(*period, "right")).any():
            self.guidance[arrived].to_csv("guidance.csv", index=False)
            self.cli("import", "guidance.csv", "--guidance")

    def curve(self):
        return pd.read_csv(io.StringIO(self.cli("forecast", "--offline", "--format", "csv").stdout))

    def says(self, *command, code=0):
        return " ".join(self.cli(*command, code=code).output.split())

    def check_as_if_missing(self, cause, readings=None, guidance=None):
        """The forecast names the cause, and is the one that is made if those rows are never imported."""
        self.load()
        faulty, said = self.curve(), self.says("forecast", "--offline")
        assert SET_ASIDE in said
        assert cause in said
        self.start_again()
        self.readings = self.readings if readings is None else self.readings[~readings]
        self.guidance = self.guidance if guidance is None else self.guidance[~guidance]
        self.load()
        columns = ["t2m", "q10", "q90"]
        np.testing.assert_allclose(faulty[columns][:24], self.curve()[columns][:24], atol=0.3)
        assert SET_ASIDE not in self.says("forecast", "--offline")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("trained")


@pytest.fixture
def station_of(cli, shared, folder):
    with time_machine.travel(EVENING.timestamp(), tick=False) as clock:
        yield lambda *how, **options: Station(cli, shared, folder, clock, *how, **options)


@pytest.fixture
def station(station_of):
    return station_of()


def indoors(t2m):
    return (21 + 0.2 * np.sin(np.arange(len(t2m)))).round(1)


def spoil(station, count, fault):
    rows = station.last(count)
    station.readings.loc[rows, "t2m"] = fault(station.readings.t2m[rows])
    return rows


@pytest.mark.parametrize(
    ("count", "fault", "cause"),
    [
        (2, indoors, "jumped further than the weather does"),
        (48, indoors, "Check the sensor"),
        (12, lambda t2m: -40, "jumped further than the weather does"),
        (23, lambda t2m: 5.6, "repeat one value"),
        (72, lambda t2m: (t2m * 1.8 + 32).round(), "°F"),
    ],
    ids=["indoors for 2 h", "indoors for 48 h", "broken probe", "dead sensor", "fahrenheit"],
)
def test_faulty_readings_are_as_if_missing(station, count, fault, cause):
    station.check_as_if_missing(cause, readings=spoil(station, count, fault))


@pytest.mark.parametrize(("count", "fault"), [(2, indoors), (12, lambda t2m: -40)], ids=["indoors", "broken probe"])
def test_a_site_without_guidance_sets_them_aside_too(station_of, count, fault):
    station = station_of(guided=False)
    station.check_as_if_missing("jumped further", readings=spoil(station, count, fault))


def test_a_site_with_only_doubtful_readings_and_no_guidance_is_told_why_it_has_no_forecast(station_of):
    station = station_of(guided=False)
    spoil(station, 48, indoors)
    station.load()
    assert SET_ASIDE in station.says("forecast", "--offline", code=1)


@pytest.mark.parametrize(
    ("fault", "cause"), [(lambda t2m: t2m * 1.8 + 32, "°F"), (lambda t2m: t2m + 8, "jumped")], ids=["°F", "8 °C"]
)
def test_faulty_guidance_is_as_if_missing(station, fault, cause):
    rows = station.arrived_in_last(12)
    station.guidance.loc[rows, "t2m"] = fault(station.guidance.t2m[rows])
    station.check_as_if_missing(cause, guidance=rows)


def test_one_warm_model_of_six_is_as_if_missing(station_of):
    station = station_of("budva")
    assert station.guidance.model[station.arrived_in_last(48)].nunique() == 6
    rows = station.arrived_in_last(48) & (station.guidance.model == "icon_seamless")
    station.guidance.loc[rows, "t2m"] += 15
    station.check_as_if_missing("Guidance from icon_seamless since", guidance=rows)


def test_a_watched_file_that_turns_to_fahrenheit_warns_of_frost_and_not_of_heat(station, receiver):
    station.load(until=-72)
    spoil(station, 72, lambda t2m: (t2m * 1.8 + 32).round())
    station.readings[station.last(200)].to_csv("logger.csv", index=False)
    station.guidance[station.guidance.known_at <= EVENING].to_csv("guidance.csv", index=False)
    station.clock.move_to((EVENING + pd.Timedelta(minutes=10)).timestamp())
    station.cli("import", "guidance.csv", "--guidance")
    station.cli("sites", "watch", Path("logger.csv").resolve())
    assert "look like °F" in station.says(*QUIET)
    titles = " ".join(receiver.titles()).lower()
    assert ("frost" in titles, "heat" in titles) == (True, False)


def test_a_logger_whose_clock_is_twelve_hours_fast_is_reported(station):
    wrong = station.readings.time > EVENING - hours(96)
    station.readings.loc[wrong, "time"] += hours(12)
    station.load()
    assert "Check the logger's clock" in station.says(*QUIET)


def test_a_doubt_is_printed_shown_and_alerted_once_and_then_forgotten(station, receiver):
    rows = station.readings.time.between(EVENING - hours(2), EVENING + hours(2))
    station.readings.loc[rows, "t2m"] = indoors(station.readings.t2m[rows])
    for after, until in ((-96, 0), (0, 2)):
        station.load(after, until)
        assert f"The readings since Sat 30 Nov 16:00 are {SET_ASIDE}" in station.says(*QUIET)
    assert SET_ASIDE in station.says("status")
    assert sum(SET_ASIDE in message["message"] for message in receiver.messages) == 1

    station.load(2, 4)
    assert "from Sat 30 Nov 16:00 to Sat 30 Nov 20:00" in station.says("forecast", "--offline")
    assert station.curve().t2m[0] == pytest.approx(0, abs=1)  # the reading at 03:00 UTC was 0.6
    station.load(4, 30)
    assert SET_ASIDE not in station.says(*QUIET) + station.says("status")


def test_a_doubted_reading_still_alarms(station, receiver):
    spoil(station, 2, lambda t2m: t2m - 15)
    station.load()
    station.cli(*QUIET)
    assert any("unconfirmed" in (message["title"] + message["message"]).lower() for message in receiver.messages)


def test_a_front_that_the_guidance_missed_widens_the_range_and_is_kept(station):
    station.load()
    usual = station.curve()
    spoil(station, 4, lambda t2m: t2m - np.linspace(3, 9, len(t2m)))
    station.start_again()
    station.load()
    cold, said = station.curve(), station.says("forecast", "--offline")
    assert "colder than the guidance expected" in said
    assert SET_ASIDE not in said
    assert cold.t2m[0] < usual.t2m[0] - 4
    assert (cold.q90 - cold.q10)[:6].mean() > 1.5 * (usual.q90 - usual.q10)[:6].mean()


def test_verify_leaves_out_the_hours_set_aside_and_counts_them(station):
    station.load(until=-24)
    station.cli("forecast", "--offline")
    spoil(station, 12, lambda t2m: -40)
    station.load(after=-24)
    assert "11 hours were set aside" in station.says("verify")  # the airport made no report at 22:00
    scores = pd.read_csv(io.StringIO(station.cli("verify", "--format", "csv").stdout))
    assert scores[scores.score == "rmse"].value.max() < 8


def test_a_small_file_whose_outdoor_column_mirrors_the_indoor_one_for_a_night(cli, shared):
    cli("import", shared / "fault-files/outdoor_mirrors_indoor.csv", "--site", "shed", "--lat", 52, "--lon", 0)
    history = pd.read_csv(io.StringIO(cli("export", "history").stdout), index_col="time").t2m
    assert history.max() == 6.2
    assert (history["2025-03-14T21:00:00Z"], history["2025-03-15T07:00:00Z"]) == (0.7, 1.1)
