import gzip
import os

import numpy as np
import pytest

from tempcast.store import guidance, history, sites
from tests.data import hour, read_guidance, read_history
from tests.tables import table, times, write

HERE = ("--site", "orchard", "--lat", 48.2, "--lon", 16.4)
UTC = ("--tz", "UTC")


@pytest.fixture
def stored(workspace):
    return lambda: history.load(workspace.db, workspace.site())


def plain(start, values, name="table.csv", step="1h"):
    return write(table("time,t2m", times(start, len(values), step), values), name)


def logger(start, values, header="Time,Temp", format="%d/%m/%Y %H:%M"):
    return write(table(header, times(start, len(values), format=format), values))


@pytest.mark.parametrize(
    ("file", "needs", "time", "celsius"),
    [
        ("user-files/open_meteo_new_york_degF.csv", (), "2024-01-08 15:00", 3.5),
        ("user-files/open_meteo_berlin.xlsx", (), "2025-05-18 08:00", 12.3),
        ("user-files/nasa_power_beijing.csv", ("--tz", "+08:00"), "2020-01-10 02:00", -0.97),
        (
            "user-files/noaa_lcd_v1_atlanta_degF.csv",
            ("--tz", "-05:00", "--unit", "t2m=degF"),
            "2020-01-01 18:00",
            11.11,
        ),
        ("user-files/iem_asos_jfk.txt", UTC, "2019-11-03 15:00", 10.0),
        ("user-files/iem_asos_many_stations.txt", (*UTC, "--station", "EHRD"), "2020-05-23 10:00", 16.0),
        ("user-files/dwd_produkt_tu_stunde_erfde.txt", UTC, "2020-12-25 10:00", 0.1),
        ("user-files/inmet_brasilia.CSV", (), "2026-01-10 13:00", 23.7),
        ("user-files/jena_mpi_roof_10min.csv", ("--tz", "+01:00"), "2024-06-11 08:00", 12.47),
        ("user-files/hobo_rh_logger.csv", (), "2016-06-22 10:00", 24.99),
        ("samples/iem/asos_VOHY_all_columns.tsv", (), "2014-03-01 01:00", 21.0),
        ("samples/iem/asos_CVG_all_report_types.tsv", (), "2024-03-01 01:00", 2.8),
    ],
)
def test_real_files_give_their_known_value(cli, shared, stored, file, needs, time, celsius):
    for at in range(0, len(needs), 2):
        assert needs[at] in cli("import", shared / file, *HERE, *needs[:at], *needs[at + 2 :], code=1).stderr
    cli("import", shared / file, *HERE, *needs)
    assert stored().t2m_at(np.array(hour(time))) == pytest.approx(celsius, abs=0.05)
    assert "0 added, 0 replaced" in cli("import", shared / file, *HERE).stdout


@pytest.mark.parametrize(
    ("file", "message"),
    [("user-files/refuse_open_meteo_daily.csv", "hourly data is needed"), ("samples/iem/asos_no_rows.tsv", "no rows")],
)
def test_real_files_without_hourly_readings_are_refused(cli, shared, workspace, file, message):
    assert message in cli("import", shared / file, *HERE, code=1).stderr
    assert sites.every(workspace.db) == []


def test_the_plain_table_arrives_as_it_is(cli, shared, stored):
    cli("import", shared / "data/budva.csv", *HERE)
    np.testing.assert_array_equal(stored().values, read_history(shared / "data/budva.csv").values)


def test_an_export_comes_back_unchanged(cli, stored):
    cli("import", write("time,t2m,sp\n2024-03-05T07:05Z,3.25,\n2024-03-05T09:00Z,,990\n"), *HERE)
    cli("import", write("time,t2m,provisional\n2024-03-05T10:00Z,4,true\n2024-03-05T11:00Z,4,false\n"))
    before = stored()
    assert "0 added, 0 replaced" in cli("import", write(cli("export", "history").stdout)).stdout
    assert stored().provisional.tolist() == [False, False, False, True, False]
    assert stored().late.tolist() == [True, False, False, False, False]
    np.testing.assert_array_equal(stored().values, before.values)


def test_a_file_can_say_where_it_is_and_the_place_gives_the_clock(cli, shared, workspace):
    cli("import", shared / "user-files/nasa_power_beijing.csv", "--site", "a", "--tz", "+08:00")
    site = workspace.site()
    assert (site.latitude, site.longitude, site.zone, site.origin.kind) == (
        39.904,
        116.407,
        "Asia/Shanghai",
        "reanalysis",
    )


def test_a_new_site_needs_a_place(cli):
    assert "--lat" in cli("import", plain("2024-03-05", [1]), "--site", "a", code=2).stderr


def test_a_dry_run_tells_all_and_stores_nothing(cli, workspace):
    told = cli("import", logger("2024-03-25", [41, "M", 41, 212]), *HERE, *UTC, "--unit", "t2m=F", "--dry-run").stdout
    for fact in ("'Temp' in °F", "UTC", "3 of 4 kept", "2024-03-25 01:00 to 2024-03-25 04:00", "1 t2m impossible"):
        assert fact in told
    assert sites.every(workspace.db) == []


def test_the_newest_value_wins_and_the_old_is_kept(cli, workspace, stored):
    cli("import", plain("2024-03-05", [1, 2, 3]), *HERE)
    assert "1 added, 1 replaced" in cli("import", plain("2024-03-05 01:00", [2, 4, 5])).stdout
    assert stored()["t2m"].tolist() == [1, 2, 4, 5]
    assert workspace.db.execute("SELECT value FROM replaced").fetchall() == [(3,)]


def test_files_that_disagree_are_settled_once(cli, stored):
    files = plain("2024-03-05", [1, 2], "a.csv"), plain("2024-03-05 01:00", [3, 4], "b.csv")
    assert "disagree in 1 hours" in cli("import", *files, *HERE).stderr
    assert "0 added, 0 replaced" in cli("import", *files).stdout
    assert stored()["t2m"].tolist() == [1, 3, 4]


def test_a_file_that_starts_after_the_hour_does_not_displace_a_nearer_reading(cli, stored):
    cli("import", plain("2024-03-05 07:00", [0, 1, 2, 3], step="10min"), *HERE)
    cli("import", plain("2024-03-05 07:20", [2, 3, 4, 5, 6], step="10min"))
    assert stored()["t2m"].tolist() == [0, 6]


def test_one_bad_file_stores_none(cli, workspace):
    assert "b.csv" in cli("import", plain("2024-03-05", [1]), write("nothing", "b.csv"), *HERE, code=1).stderr
    assert sites.every(workspace.db) == []


def test_hours_after_now_are_not_history(cli, stored, time_machine):
    time_machine.move_to("2024-03-05T01:30Z")
    assert "2 in the future" in cli("import", plain("2024-03-05", [1, 2, 3, 4]), *HERE).stdout
    assert stored()["t2m"].tolist() == [1, 2]


class TestRememberedAnswers:
    @pytest.fixture(autouse=True)
    def answered(self, cli):
        cli("import", logger("2024-03-31 22:00", [50, 50]), *HERE, "--tz", "-05:00", "--unit", "t2m=degF")

    def test_settle_the_next_file_of_the_layout(self, cli, stored):
        cli("import", logger("2024-04-01", [41, 41]))
        assert (stored().start, stored()["t2m"].tolist()) == (hour("2024-04-01 03:00"), [10, 10, 5, 5])

    def test_do_not_carry_to_another_layout(self, cli):
        assert "no zone" in cli("import", logger("2024-04-13", [5], "Date,Temperature"), code=1).stderr

    def test_yield_to_what_the_file_says(self, cli, stored):
        cli("import", logger("2024-04-13", ["5 °C"], format="%m/%d/%Y %H:%M UTC"))
        assert (stored().end, stored()["t2m"][-1]) == (hour("2024-04-13"), 5)

    def test_do_not_hide_a_switch_of_unit(self, cli, stored):
        assert "--unit t2m=degC" in cli("import", logger("2024-04-01", [9, 8]), code=1).stderr
        cli("import", "table.csv", "--unit", "t2m=degC")
        assert stored()["t2m"].tolist() == [10, 10, 9, 8]


def test_another_stations_file_is_not_mixed_in(cli):
    cli("import", write("station,time,t2m\nA,2024-03-05T07:00Z,1\n"), *HERE)
    assert "'B', but not 'A'" in cli("import", write("station,time,t2m\nB,2024-03-05T08:00Z,1\n"), code=1).stderr


def test_another_places_file_is_not_mixed_in(cli):
    cli("import", plain("2024-03-05", [1]), *HERE)
    assert "km from orchard" in cli("import", write("time,lat,lon,t2m\n2024-03-05T08:00Z,40,-74,1\n"), code=1).stderr


@pytest.mark.parametrize("other", ["user-files/open_meteo_berlin.xlsx", "samples/cds/era5land_3days.grib"])
def test_a_site_has_one_source(cli, shared, other):
    cli("import", plain("2024-03-05", [1]), *HERE)
    assert "--site" in cli("import", shared / other, *HERE, code=1).stderr


def test_grid_files_go_to_their_reader(cli, shared, workspace, stored):
    cli("import", shared / "samples/cds/era5land_timeseries_tp_excerpt.csv", "--site", "colombo")
    assert (workspace.site().source, workspace.site().latitude) == ("grid", pytest.approx(6.9))
    assert stored()["tp"][11] == pytest.approx(4.170, abs=0.001)


def test_grid_files_of_another_cell_are_not_mixed_in(cli):
    header = "valid_time,t2m,latitude,longitude\n"
    cli("import", write(header + "2024-03-05 07:00:00,280,48.2,16.4\n"), *HERE)
    assert "new --site" in cli("import", write(header + "2024-03-05 08:00:00,280,48.25,16.5\n"), code=1).stderr


@pytest.mark.parametrize(
    "option", [("--tz", "Mars/Olympus"), ("--unit", "t2m=mph"), ("--column", "heat=x"), ("--dates", "dym")]
)
def test_a_wrong_option_is_wrong_usage(cli, option):
    assert (
        option[1].split("=")[option[0] == "--unit"]
        in cli("import", plain("2024-03-05", [1]), *HERE, *option, code=2).stderr
    )


def test_an_ascii_terminal_gets_the_summary(process):
    told = process("import", plain("2024-03-05", [1]), *HERE, env=os.environ | {"PYTHONIOENCODING": "ascii"}).stdout
    assert "'t2m' in C" in told


class TestGuidance:
    HEADER = "known_at,valid,model,t2m,wind\n"

    def test_real_guidance_arrives_as_it_is(self, cli, shared, workspace):
        path = shared / "data/new_york.guidance.csv.gz"
        cli("import", path, "--guidance", *HERE)
        found, expected = guidance.load(workspace.db, workspace.site()), read_guidance(path)
        ours, theirs = (np.lexsort((rows.known_at, rows.model, rows.valid)) for rows in (found, expected))
        np.testing.assert_array_equal(found.known_at[ours], expected.known_at[theirs])
        np.testing.assert_allclose(found.values[ours], expected.values[theirs], atol=0.005)
        assert workspace.site().source is None

    def test_rows_that_cannot_be_used_are_counted(self, cli, workspace):
        rows = (
            "2024-03-05T01:30+01:00,2024-03-05T07:00Z,gfs,3,1\n2024-03-05T00:30Z,2024-03-05T07:00Z,gfs ,4,300\n"
            "2024-03-05T00:30Z,2024-03-05T08:00Z,gfs,400,1\n2150-03-05T00:00Z,2150-03-05T07:00Z,gfs,3,1\n"
        )
        told = cli("import", write(gzip.compress((self.HEADER + rows).encode())), "--guidance", *HERE).stdout
        assert "1 in the future, 1 without a possible temperature, 1 repeated by a later row" in told
        found = guidance.load(workspace.db, workspace.site())
        assert (found.models, found.known_at.tolist()) == (("gfs",), [1709598600])
        np.testing.assert_array_equal(found.values, [[4, np.nan, np.nan, np.nan, np.nan]])
        assert "0 of them new" in cli("import", "table.csv", "--guidance").stdout

    @pytest.mark.parametrize(
        ("content", "message"),
        [
            (HEADER + "2024-03-05T00:00Z,2024-03-05T07:00Z,=cmd(),3,1\n", "cannot be a model name"),
            (HEADER + "2024-03-05T00:00Z,2024-03-05T07:30Z,gfs,3,1\n", "whole UTC hours"),
            (HEADER + "2024-03-05T07:00Z,2024-03-05T00:00Z,gfs,3,1\n", "swapped"),
            (HEADER + "2024-03-05 00:00,2024-03-05 07:00,gfs,3,1\n", "--tz"),
            (HEADER + "2024-03-05T00:00Z,2024-03-05T07:00Z,gfs,280,1\n", "--unit"),
            ("time,t2m\n2024-03-05T00:00Z,3\n", "lacks known_at, valid, model"),
        ],
    )
    def test_a_wrong_table_is_refused(self, cli, content, message):
        assert message in cli("import", write(content), "--guidance", *HERE, code=1).stderr
