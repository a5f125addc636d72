"""Imports that once damaged a site's history without a word, tried through the command line."""

import io
import os
import re
import shlex
import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.loggers import query
from tests.tables import table, times, write

NOW = pd.Timestamp("2024-11-20T11:10Z")
NEW_YORK = ("--site", "orchard", "--lat", 40.78, "--lon", -73.97)
HOURS = 21 * 24
STAMPS = times(NOW.floor("h") - timedelta(hours=HOURS - 1), HOURS + 48)  # the last 48 are still to come
CELSIUS = (6 + 4 * np.sin(np.arange(len(STAMPS)) * np.pi / 12) + np.sin(np.arange(len(STAMPS)) / 17)).round(1)
FAHRENHEIT = (CELSIUS * 1.8 + 32).round(2)


@pytest.fixture(autouse=True)
def clock(time_machine):
    time_machine.move_to(NOW.timestamp(), tick=False)
    return time_machine


def logged(values=CELSIUS, start=0, end=HOURS, name="inbox/log.csv", header="time,t2m"):
    return write(table(header, STAMPS[start:end], values[start:end]), name)


@pytest.fixture
def stored(cli):
    return lambda: pd.read_csv(io.StringIO(cli("export", "history").stdout))["t2m"].tolist()


@pytest.fixture
def daily(cli):
    """A site that watches a folder. Returns a run, which gives what cron would mail."""
    Path("inbox").mkdir()
    cli("import", logged(end=HOURS - 24), *NEW_YORK)
    cli("sites", "watch", "inbox")
    cli("sites", "set", "--model", "persistence")
    return lambda code=0: cli("daily", "--offline", "--no-pages", "--quiet", code=code).output


def pasted(text):
    return shlex.split(re.findall(r"tempcast (import .*)", text)[-1])


class TestFahrenheitWithoutAUnit:
    @pytest.fixture(params=["plain", "decimal commas"])
    def file(self, request):
        rows = table(
            "time;t2m" if request.param == "plain" else "Zeit;Temperatur",
            [*map("{};{}".format, STAMPS, FAHRENHEIT, strict=True)],
        )
        rows = rows if request.param == "plain" else rows.replace(".", ",")
        header, *lines = rows.splitlines(keepends=True)
        return lambda start: write(header + "".join(lines[start:HOURS]))

    def test_a_new_site_asks(self, cli, stored, file):
        cli(*pasted(cli("import", file(0), *NEW_YORK, code=1).stderr))
        assert stored() == pytest.approx(CELSIUS[:HOURS])

    @pytest.mark.parametrize("hours", [1, 72])
    def test_a_site_with_history_asks(self, cli, stored, file, hours):
        cli("import", logged(end=HOURS - hours, name="old.csv"), *NEW_YORK)
        cli(*pasted(cli("import", file(HOURS - hours), code=1).stderr))
        assert stored() == pytest.approx(CELSIUS[:HOURS])

    @pytest.mark.parametrize("name", ["chicago", "canberra", "seattle"])
    def test_a_real_year_is_told_from_its_celsius_twin(self, cli, shared, name):
        site = pd.read_csv(shared / "data/sites.csv", index_col=0).loc[name]
        place = ("--site", name, "--lat", site.filter(like="lat").iloc[0], "--lon", site.filter(like="lon").iloc[0])
        year = pd.read_csv(shared / f"data/{name}.csv", usecols=["time", "t2m"], nrows=8760)
        cli("import", write(year.to_csv(index=False)), *place, "--dry-run")
        other = write(year.assign(t2m=year["t2m"] * 1.8 + 32).to_csv(index=False))
        assert "t2m=degF" in pasted(cli("import", other, *place, code=1).stderr)

    def test_an_explicit_unit_is_obeyed(self, cli):
        cli("import", logged(end=48, name="old.csv"), *NEW_YORK)
        assert (
            "48 replaced" in cli("import", logged(FAHRENHEIT + 30, end=48, name="new.csv"), "--unit", "t2m=degC").stdout
        )


@pytest.mark.parametrize("bad", [FAHRENHEIT, np.full(len(STAMPS), 85.0)], ids=["fahrenheit", "broken probe"])
@pytest.mark.parametrize("good_days", [2, 18])
def test_a_file_that_goes_bad_part_way_is_imported(cli, bad, good_days):
    values = np.concatenate([CELSIUS[: 24 * good_days], bad[24 * good_days :]])
    assert f"{HOURS} added" in cli("import", logged(values, name="log.csv"), *NEW_YORK).stdout


def test_a_logger_whose_clock_is_fast_is_reported_by_every_run(daily):
    logged(end=HOURS + 12)
    for _ in range(2):
        assert re.search(r"orchard: .*log.csv.* 11.8 h in the future.*logger's clock is fast", daily())


def test_rows_that_a_slow_clock_took_for_the_future_are_read_later(daily, stored, clock):
    logged()
    clock.shift(timedelta(hours=-6))
    assert "this machine's clock" in daily()
    clock.shift(timedelta(hours=6))
    assert daily() == ""
    assert stored() == CELSIUS[:HOURS].tolist()


class TestAnotherLogger:
    def hobo(self, title, serial, warmer, name):
        header = f'"Plot Title: {title}"\n"Date Time","Temp, °C{serial and f" (LGR S/N: {serial})"}"'
        return logged((CELSIUS + warmer).round(1), name=name, header=header)

    @pytest.mark.parametrize(("own", "other"), [("10914497", "20550001"), ("", "")], ids=["serial", "title"])
    def test_is_refused_until_it_is_said_to_be_new(self, cli, daily, stored, own, other):
        self.hobo("Orchard", own, 0, "inbox/own.csv")
        assert daily() == ""
        self.hobo("Cellar", other, 3, "inbox/other.csv")
        assert re.search("other.csv: it is from another logger .*cellar.*orchard", daily(code=1))
        assert stored() == CELSIUS[:HOURS].tolist()

        cli("import", "inbox/other.csv", "--new-logger")
        assert daily() == ""
        assert stored() == pytest.approx(CELSIUS[:HOURS] + 3)

    @pytest.mark.parametrize(
        ("serial", "titles"), [("10914497", ("Orchard", "East")), ("", ("East March 2024", "East 2024-04-01"))]
    )
    def test_the_same_one_may_change_its_title(self, cli, serial, titles):
        for title in titles:
            cli("import", self.hobo(title, serial, 0, "log.csv"), *NEW_YORK)


@pytest.mark.parametrize("change", ["touched", "copied", "grown"])
def test_a_watched_file_does_not_undo_a_later_correction(cli, daily, stored, change):
    path = logged(end=HOURS - 1)
    daily()
    cli("import", logged(CELSIUS + 1, start=100, end=110, name="fix.csv"))
    corrected = stored()
    {"touched": path.touch, "copied": lambda: shutil.copy(path, "inbox/copy.csv"), "grown": logged}[change]()
    assert ("left out 10 hours" in daily()) == (change == "grown")
    assert stored() == corrected + [CELSIUS[HOURS - 1]] * (change == "grown")


def test_only_the_end_of_a_grown_file_is_read(daily, stored, clock):
    stamps = times(NOW - timedelta(minutes=7 * 2999), 3020, "7min")
    rows = [f"{stamp},{6 + 4 * np.sin(at / 33):.2f}" for at, stamp in enumerate(stamps)]
    write(table("time,t2m", ["2024-11-01T00:00Z,5x1", *rows[:3000]]), "inbox/log.csv")
    assert "not a number" in daily()
    before = stored()
    for count in (3009, 3010, 3020):
        clock.move_to(stamps[count - 1], tick=False)
        write(table("time,t2m", ["2024-11-01T00:00Z,5x1", *rows[:count]]), "inbox/log.csv")
        assert daily() == ""
    np.testing.assert_array_equal(stored(), [*before, float(rows[3006][21:]), float(rows[3015][21:])])


def test_a_watched_file_is_known_by_its_content_and_may_change_its_mind(daily, stored):
    path = logged(np.full(HOURS, 1.0) + np.arange(HOURS) % 5)
    daily()
    was = path.stat()
    for lowest in (2.0, 1.0):
        logged(np.full(HOURS, lowest) + np.arange(HOURS) % 5)
        os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))
        assert f"replaced {HOURS} stored hours" in daily()
        assert min(stored()) == lowest


def test_a_watched_import_is_undone_by_the_command_that_daily_prints(cli, daily, stored, clock):
    logged()
    assert daily() == ""
    logged(CELSIUS + 2, start=HOURS - 30, name="inbox/stray.csv")
    report = daily()
    assert "stray.csv replaced 30 stored hours" in report

    clock.shift(timedelta(hours=1))
    logged(end=HOURS + 1)
    daily()
    assert "30 hours have their old values" in cli(*pasted(report)).stdout
    assert "has no import" in cli(*pasted(report), code=1).stderr
    assert daily() == ""
    clock.shift(timedelta(hours=1))
    logged(CELSIUS + 2, start=HOURS - 30, name="inbox/stray.csv").write_text(Path("inbox/stray.csv").read_text() + "\n")
    daily()
    assert stored() == CELSIUS[: HOURS + 1].tolist()


def test_imports_are_undone_in_any_order(cli, stored):
    cli("import", logged(end=4, name="a.csv"), *NEW_YORK)
    cli("import", logged(CELSIUS + 1, start=1, end=5, name="b.csv"))
    cli("import", logged(CELSIUS + 2, start=3, end=6, name="c.csv"))
    cli("import", "c.csv")  # changes nothing, so there is nothing to undo
    cli("import", "--undo", "b.csv")
    assert stored() == pytest.approx(CELSIUS[:6] + np.array([0, 0, 0, 2, 2, 2]))
    cli("import", "--undo")
    assert stored() == CELSIUS[:4].tolist()


def test_an_undo_forgets_the_wrong_answer_too(cli, stored):
    cli("import", logged(end=4, name="a.csv"), *NEW_YORK)
    cli("import", "a.csv", "--unit", "t2m=degF")
    cli("import", "--undo")
    cli("import", logged(start=4, end=6, name="b.csv"))
    assert stored() == CELSIUS[:6].tolist()


def guidance():
    return query("SELECT t2m, wind FROM guidance ORDER BY valid")


def test_undone_guidance_stays_away_when_its_watched_file_grows(cli, daily):
    rows = [f"2024-11-19T00:00Z,2024-11-19T0{hour}:00Z,gfs,{hour}" for hour in (1, 2)]
    logged()
    cli("sites", "watch", write(table("known_at,valid,model,t2m", rows[:1])), "--guidance")
    daily()
    cli("import", "--undo", "table.csv")
    write(table("known_at,valid,model,t2m", rows))
    assert "left out 1 rows" in daily()
    assert guidance() == [(2, None)]


def test_imported_guidance_is_undone(cli):
    rows = "known_at,valid,model,t2m,wind\n2024-11-19T00:00Z,2024-11-19T01:00Z,gfs,{}\n"
    cli("import", write(rows.format("3,")), "--guidance", *NEW_YORK)
    cli("import", write(rows.format("4,2\n2024-11-19T00:00Z,2024-11-19T02:00Z,icon,5,1")), "--guidance")
    assert guidance() == [(4, 2), (5, 1)]
    cli("import", "--undo")
    assert guidance() == [(3, None)]


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_a_weewx_archive_is_watched_while_it_is_written(daily, stored, journal):
    def add(start, end):
        rows = [(pd.Timestamp(STAMPS[at]).timestamp(), FAHRENHEIT[at]) for at in range(start, end)]
        weewx.executemany("INSERT INTO archive VALUES (?, 1, 60, ?, 70)", rows)

    with closing(sqlite3.connect("inbox/weewx.sdb", isolation_level=None)) as weewx:
        weewx.execute(f"PRAGMA journal_mode = {journal}")
        weewx.execute("CREATE TABLE archive (dateTime INTEGER PRIMARY KEY, usUnits, interval, outTemp, inTemp)")
        add(HOURS - 30, HOURS - 2)
        assert daily() == daily() == ""
        weewx.execute("UPDATE archive SET outTemp = 50")  # old rows are not read again
        add(HOURS - 2, HOURS - 1)
        weewx.execute("BEGIN IMMEDIATE")
        add(HOURS - 1, HOURS)
        assert daily() == ""
        assert stored() == pytest.approx(CELSIUS[: HOURS - 1])
        weewx.execute("COMMIT")
        daily()
    assert stored() == pytest.approx(CELSIUS[:HOURS])
