from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tempcast.jobs.site_list import _angle
from tests.loggers import query

LISTS = {
    "plain": "name,lat,lon\nZürich,47.5,8.25\nLima,-12.05,-77\n".encode(),
    "excel": "\ufeffSite,Latitude,Longitude,,\r\nZürich,47.5,8.25,,\r\n,,,,\r\nLima,-12.05,-77,,\r\n".encode(),
    "european": "sep=;\nName;Lat;Lon;Owner\nZürich;47,5;8,25;Müller, A.\nLima;-12,05;-77;\n".encode("cp1252"),
    "unicode text": "ID\tName\tLng\tLat\n1\tZürich\t8.25\t47.5\n2\tLima\t283\t−12.05\n".encode("utf-16"),
    "by hand": '# My sites\n\nname, lat, lon\n Zürich , 47.5° N, 8.25E\n# later\nLima, "12,05 S", W 77'.encode(),
    "sexagesimal": "place|lat (°)|long (°)\nZürich|47°30′00″N|8° 15' E\nLima|12°3'S|77°00'00\"W\n".encode(),  # noqa: RUF001
    "sides in the header": "name,lat_N,lon (degrees west)\nZürich,47.5,8.25 E\nLima,-12.05,77\n".encode(),
    "gis": "X,Y,name\n8.25,47.5,Zürich\n-77,-12.05,Lima\n".encode(),
}
PLACES = [("Lima", -12.05, -77, "America/Lima"), ("Zürich", 47.5, 8.25, "Europe/Zurich")]


def places():
    return query("SELECT name, latitude, longitude, zone FROM sites ORDER BY name")


def add(cli, text, *options, code=0):
    Path("list.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return cli("sites", "add", "list.csv", *options, code=code)


@pytest.mark.parametrize("style", LISTS)
def test_lists_as_people_save_them(cli, style):
    assert add(cli, LISTS[style]).stdout == "Added 2 sites.\n"
    assert places() == PLACES


def test_a_workbook(cli):
    book = openpyxl.Workbook()
    for row in [["Name", "Lat", "Lon"], *(place[:3] for place in PLACES)]:
        book.active.append(row)
    book.save("list.xlsx")
    cli("sites", "add", "list.xlsx")
    assert places() == PLACES


def test_settings_are_read_with_their_units_and_survive_a_round_trip(cli, workspace):
    add(cli, "name,lat,lon,Elevation (ft),frost_F,Alert chance (%),tz,models\na,1,2,1000,23,1,-05:00,local auto\n")
    site, listed = workspace.site(), cli("sites", "--format", "csv").stdout
    assert (site.elevation, site.zone, site.models) == (304.8, "UTC-05:00", ("local", "auto"))
    assert (site.thresholds.frost, site.thresholds.alert_chance) == (-5, 0.01)

    assert "could be in °C or °F" in add(cli, listed, "--db", "other.db", "--degrees", "F", code=1).stderr
    add(cli, listed, "--db", "other.db")
    assert cli("sites", "--db", "other.db", "--format", "csv").stdout == listed


def test_a_longer_list_adds_only_what_is_new(cli):
    add(cli, LISTS["plain"])
    assert "Added 1 site, and left 2" in add(cli, LISTS["plain"] + b"Oslo,60,10.7\n").stdout
    assert "Lima is at -12.05, -77" in add(cli, "name,lat,lon\nlima,40.7,-84.1\n", code=1).stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("b,114.5,38", "Latitude 114.5 is outside"),
        ("b,,38", "'' is not a latitude"),
        ("b,nan,38", "is not a latitude"),
        ("b,10E,38N", "is not a latitude"),
        ("b,-10 S,38", "is not a latitude"),
        ("b,10°75',38", "is not a latitude"),
        ("b,47,5,8,25", "more cells than the header"),
        ("A,3,4", "also on line 2"),
        (",3,4", "cannot be a site name"),
    ],
)
def test_one_wrong_line_is_named_and_nothing_is_added(cli, line, cause):
    said = add(cli, f"name,lat,lon\na,1,2\n{line}\n", code=1).stderr
    assert "line 3" in said and cause in said and not places()


@pytest.mark.parametrize("text", [b"", b"a,1,2\n", b"name,lat,lon\n", b"\x89PNG\r\n\x1a\n\0\0\xff"])
def test_a_file_that_is_no_list_is_refused(cli, text):
    assert "header" in add(cli, text, code=1).stderr


@given(st.integers(0, 89), st.integers(0, 59), st.integers(0, 59))
def test_minutes_and_seconds(degrees, minutes, seconds):
    expected = -(degrees * 3600 + minutes * 60 + seconds) / 3600
    for typed in (f"{degrees}°{minutes}'{seconds}\"S", f"-{degrees} {minutes:02} {seconds:02}"):
        assert _angle(typed, "NS") == pytest.approx(expected, abs=1e-6)
