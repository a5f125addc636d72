"""A refusal ends in a command. Pasting it succeeds, and loses no reading."""

import re
import shlex

import pytest

from tests.sources.table.test_layouts import LAYOUTS, REFUSALS
from tests.tables import read_all, write

HERE = ("--site", "the orchard", "--lat", 48.2, "--lon", 16.4)
SETTLED_BY_OPTIONS = {
    "no zone", "a zone in some rows", "a zone with a summer name", "an offset without its sign", "no unit",
    "kelvin as celsius", "two temperatures", "only the soil", "only extremes", "two times", "two stations",
}  # fmt: skip
CHOSEN_AWAY = (
    r"([\d,]+ (of other (stations|entities)|without a reading|without a time|merged with a row of the same time)(, )?)+"
)


def follow(cli, refusal):
    (command,) = re.findall(r"^  tempcast (import .*)", refusal, re.MULTILINE)
    told = cli(*shlex.split(command)).stdout
    assert all(re.fullmatch(CHOSEN_AWAY, dropped) for dropped in re.findall(r"dropped (.*)", told)), told
    return told


@pytest.mark.parametrize("name", REFUSALS)
def test_every_refusal_that_options_can_settle_gives_them(cli, name):
    refusal = cli("import", write(REFUSALS[name][0], "it's a file.csv"), *HERE, code=1).stderr
    if name in SETTLED_BY_OPTIONS:
        follow(cli, refusal)
    else:
        assert "tempcast import" not in refusal


@pytest.mark.parametrize("name", [name for name, (_, answers, _) in LAYOUTS.items() if answers])
def test_a_layout_without_its_answers_is_refused_once(cli, name):
    content, answers, _ = LAYOUTS[name]
    told = follow(cli, cli("import", write(content), *HERE, code=1).stderr)
    assert f" {read_all(content, **answers)[0].understood.kept} of " in told


@pytest.mark.parametrize(
    "file",
    [
        "fault-files/davis_two_row_header.txt",
        "fault-files/ha_change_only.csv",
        "fault-files/jma_shift_jis.csv",
        "fault-files/wu_table_wind_dropped.csv",
        "user-files/iem_asos_jfk.txt",
        "user-files/iem_asos_many_stations.txt",
        "user-files/noaa_lcd_v1_atlanta_degF.csv",
        "user-files/jena_mpi_roof_10min.csv",
    ],
)
def test_a_real_file_is_refused_once(cli, shared, file):
    follow(cli, cli("import", shared / file, *HERE, code=1).stderr)


def test_all_that_is_lacking_is_listed(cli):
    file = write("When;Probe 1;Probe 2\n03/04/2024 07:00;41.5;40\n03/04/2024 08:00;42.5;40\n")
    refusal = cli("import", file, "--site", "a", "--db", "other.db", code=1).stderr
    assert all(f"with {option}" in refusal for option in ("--dates", "--column t2m", "--unit t2m", "both --lat"))
    assert "no zone" in refusal
    assert re.search(r"--db \S*other.db --lat LAT --lon LON$", refusal)


@pytest.mark.parametrize("day", ["2024-03-31", "2024-10-27"])
def test_the_advised_clock_loses_no_row_at_a_clock_change(cli, day):
    file = write("time,t2m\n" + "".join(f"{day} 0{hour}:00,{hour}\n" for hour in range(5)))
    assert "5 added" in follow(cli, cli("import", file, *HERE, code=1).stderr)


def test_a_wrong_answer_is_put_right(cli):
    file = write("time,T (°F)\n13/09/2022 16:00,50\n")
    refusal = cli("import", file, *HERE, "--tz", "UTC", "--dates", "mdy", "--unit", "t2m=degC", code=1).stderr
    assert "1 added" in follow(cli, refusal)
