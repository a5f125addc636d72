"""Small made-up files, each with one trap."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from tempcast.core.errors import TempcastError
from tempcast.sources.grid import files, is_grid, rain, read_grids
from tests.data import hour
from tests.grids import dataset, grib, message, saved, zipped

NAN = np.nan
QUARTER = {"latitudes": (44.25, 44), "longitudes": (20, 20.25)}


def read(*datasets, site=(44, 20), **options):
    return read_grids([saved(data, Path(f"{number}.nc"), **options) for number, data in enumerate(datasets)], *site)


def near(values):
    return pytest.approx(values, abs=1e-3, nan_ok=True)


def test_land_rain_is_differenced_across_midnight_and_across_files():
    january, february = dataset("2020-01-31 23:00", tp=[0.004]), dataset("2020-02-01", tp=[0.005, 0.001])
    assert read(february, january).history["tp"] == near([1, 1])


def test_hour_after_a_gap_has_no_amount():
    assert read(dataset(tp=[NAN, 0.001, NAN, 0.003, 0.005])).history["tp"] == near([1, NAN, NAN, 2])


def test_era5_and_time_series_rain_is_not_differenced():
    values = {"start": "2020-01-31 23:00", "tp": [0.004, 0.005, 0.001]}
    assert read(dataset(**values, **QUARTER)).history["tp"] == near([4, 5, 1])
    assert read(dataset(**values).isel(latitude=1, longitude=0)).history["tp"] == near([4, 5, 1])


def test_rain_that_someone_differenced_is_not_differenced_again():
    assert read(dataset(tp=[0, 0.002, 0.003, 0.001, 0])).history["tp"] == near([0, 2, 3, 1, 0])


def test_rain_of_unknown_kind_is_left_out():
    found = read(dataset(t2m=[280] * 3, tp=[0.001, 0.002, 0.003], latitudes=(45, 44), longitudes=(20, 21)))
    assert np.isnan(found.history["tp"]).all()
    assert "Rain is left out" in found.notes[0]


def test_totals_that_restart_every_six_hours_are_neither_kind():
    hours = np.arange(1, 49)
    assert rain.is_cumulative(hours, (hours - 1) % 6 + 1.0, True) is None


@given(st.lists(st.sampled_from([0, 0, 0.05, 0.3, 2, 40]), min_size=2, max_size=100), st.integers(-100, 100))
def test_running_totals_give_back_their_amounts(amounts, start):
    hours = start + np.arange(len(amounts))
    totals = pd.Series(amounts, dtype=float).groupby((hours - 1) // 24).cumsum().to_numpy()
    assert rain.is_cumulative(hours, totals, True)
    assert rain.hourly_amounts(hours, totals, rain.Total(start - 1, 0)) == pytest.approx(amounts)


def test_zip_named_nc_gives_the_variables_of_every_member():
    members = {"a.nc": dataset(t2m=[280], **QUARTER), "../b.nc": dataset(tp=[0.002], **QUARTER)}
    contents = {name: saved(data, Path("member")).read_bytes() for name, data in members.items()}
    found = read_grids([zipped(Path("x.nc"), contents | {"README.txt": "hello", "__MACOSX/._a.nc": "fork"})], 44, 20)
    assert found.history.values[0] == near([6.85, NAN, NAN, NAN, NAN, 2])
    assert found.notes == ("x.nc (README.txt) is not a grid file and was skipped.",)


def test_final_version_wins_and_the_rest_is_provisional():
    versions = [dataset(t2m=[280, 280, NAN]), dataset(t2m=[NAN, 281, 280])]
    old_layout = xr.concat(versions, pd.Index([1, 5], name="expver")).rename(valid_time="time")
    fields = [("00:00", 280, "0001"), ("01:00", 280, "0001"), ("01:00", 281, "0005"), ("02:00", 280, "0005")]
    messages = [message("t2m", f"2020-01-01 {time}", kelvin, expver=expver) for time, kelvin, expver in fields]
    for found in (read(old_layout), read_grids([grib(Path("both.grib"), *messages)], 44, 20)):
        assert found.history["t2m"] == near([6.85] * 3)
        assert found.history.provisional.tolist() == [False, False, True]


def test_later_file_wins_and_the_overlap_is_counted():
    found = read(dataset(t2m=[280, 280]), dataset(t2m=[280, 283.15]))
    assert found.history["t2m"] == near([6.85, 10])
    assert "Hours with two different t2m values: 1." in found.notes[0]


def test_sea_cell_gives_way_to_the_nearest_land():
    coast = [[281, 282], [NAN, 283.15]]
    for found in (read(dataset(t2m=[coast])), read_grids([grib(Path("g"), message("t2m", "2020", coast))], 44, 20)):
        assert found.history["t2m"] == near([10])
        assert found.origin.distance_km == 8.0  # 11.12 km × cos 44°


@pytest.mark.parametrize(("longitude", "celsius"), [(-9, 2), (351, 2), (-0.05, 1), (-1.1, 3)])
def test_longitudes_wrap(longitude, celsius):
    grid = dataset(t2m=[[[274.15, 275.15, 276.15]]], latitudes=[44], longitudes=[0, 351, 359])
    assert read(grid, site=(44, longitude)).history["t2m"] == near([celsius])


def test_grib_with_fields_at_2_and_10_metres_gives_every_variable():
    values = {"t2m": 280, "d2m": 275, "sp": 99_990, "u10": -3, "v10": 4, "tp": 0.002}
    path = grib(Path("all.grib"), *(message(name, "2020-01-01 01:00", value) for name, value in values.items()))
    assert read_grids([path], 44, 20).history.values[0] == near([6.85, 1.85, 999.9, -3, 4, 2])


def test_other_axes_are_found_by_name():
    grid = dataset(t2m=[[[1, 2], [280, 4]]] * 2).rename(latitude="y", longitude="x", valid_time="time", t2m="VAR_2T")
    lat, lon = xr.broadcast(grid.y, grid.x)
    curvilinear = grid.assign_coords(lat=lat, lon=lon).drop_vars(["x", "y"]).transpose("x", "time", "y")
    assert read(curvilinear.expand_dims(height=[2])).history["t2m"] == near([6.85] * 2)


def test_long_series_is_read_across_blocks():
    celsius = np.arange(25_000) % 37
    assert read(dataset(t2m=celsius + 273.15)).history["t2m"] == near(celsius)


@pytest.mark.parametrize(("unit", "value"), [("degC", 10), ("Kelvin", 283.15), ("°F", 50), ("degrees_Celsius", 10)])
def test_stated_unit_is_used(unit, value):
    grid = dataset(t2m=[value])
    grid.t2m.attrs["units"] = unit
    assert read(grid).history["t2m"] == near([10])


def labelled(**attributes):
    grid = dataset(t2m=[280, 281])
    grid.t2m.attrs |= attributes
    return grid


def forecast(leads):
    steps = pd.to_timedelta(leads, "h")
    grid = dataset(t2m=[280, 281], **QUARTER).rename(valid_time="step").assign_coords(step=steps)
    grid.t2m.attrs["GRIB_dataType"] = "fc"
    return grid.assign_coords(time=pd.Timestamp("2020"), valid_time=("step", pd.Timestamp("2020") + steps))


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (lambda: dataset(t2m=[7, 8]), "such as 7, which cannot be in K"),
        (lambda: dataset(tp=[0, 0, 4.2]), "such as 4.2, which cannot be in m"),
        (lambda: labelled(units="furlongs"), "unknown unit"),
        (lambda: labelled().expand_dims(number=[0, 1, 2]), "3 values of t2m for each hour, along 'number'"),
        (lambda: labelled().expand_dims(pressure_level=[850, 500]), "along 'pressure_level'"),
        (lambda: labelled().rename(t2m="t"), "holds t, and none of"),
        (lambda: labelled(GRIB_dataType="es"), "an ensemble"),
        (lambda: labelled(GRIB_stepType="avgua"), "means or extremes"),
        (lambda: forecast([1, 2]), "a forecast"),
        (lambda: forecast([24, 48]), "a forecast"),
        (lambda: dataset("2150", t2m=[280]), "hours that are still to come"),
        (lambda: dataset("2020-01-01 00:30", t2m=[280]), "whole UTC hours"),
        (lambda: labelled().assign_coords(valid_time=[0, 1]), "not dates"),
        (lambda: labelled().drop_vars("latitude"), "no latitude or lat coordinate"),
        (lambda: dataset(t2m=[NAN], sp=[1e5]), "no values within 30 km"),
        (lambda: dataset(tp=[0.004]), "gives no hourly value"),
    ],
)
def test_netcdf_that_would_be_misread_is_refused(data, reason):
    with pytest.raises(TempcastError, match=reason):
        read(data())


@pytest.mark.parametrize(
    ("variable", "keys", "reason"),
    [
        ("t2m", {"product": "od", "step": 6}, "a forecast"),
        ("t2m", {"product": "ea", "stream": "enda"}, "an ensemble"),
        ("t2m", {"product": "ea", "stream": "moda"}, "monthly means"),
        ("t", {"product": "ea", "indicatorOfTypeOfLevel": 100, "level": 850}, "holds t, and none of"),
    ],
)
def test_grib_that_would_be_misread_is_refused(variable, keys, reason):
    with pytest.raises(TempcastError, match=reason):
        read_grids([grib(Path("other.grib"), message(variable, "2020", 280, **keys))], 44, 20)


def test_spoilt_message_in_the_middle_is_noticed():
    first, second, third = (message("t2m", f"2020-01-01 0{time}:00", np.eye(9) + 280) for time in "123")
    with pytest.raises(TempcastError, match="damaged"):
        read_grids([grib(Path("spoilt.grib"), first, b"XXXX" + second[4:], third)], 44, 20)


def test_files_of_different_places_are_not_blended():
    here, there = (dataset(t2m=[280], latitudes=[44], longitudes=[east]) for east in (20, 20.1))
    with pytest.raises(TempcastError, match="its own --site"):
        read(here, there, site=(None, None))
    with pytest.raises(TempcastError, match="its own --site"):
        read(here, dataset(sp=[1e5], latitudes=[10], longitudes=[10]), site=(None, None))


def test_time_series_csv_members_are_joined():
    members = {
        "temperature.csv": "valid_time,t2m,latitude,longitude\n2020-01-01 05:00:00,280,6.9000001,79.9\n",
        "rain.csv": "valid_time,sp,tp,latitude,longitude\r\n2020-01-01 05:00:00,100000,2e-03,6.9,79.9\r\n",
    }
    path = zipped(Path("reply.zip"), members)
    assert is_grid(path)
    found = read_grids([path])
    assert (found.latitude, found.longitude, found.history.start) == (6.9, 79.9, hour("2020-01-01 05:00"))
    assert found.history.values[0] == near([6.85, NAN, 1000, NAN, NAN, 2])


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"GRIB,time\n1,2\n",
        b"CDF,t\n",
        b"valid_time,t2m,latitude,longitude\n2020-01-01,6.85,44,20\n",
        b"\0\xff" * 9,
    ],
)
def test_other_files_are_not_grids(content):
    Path("file.nc").write_bytes(content)
    assert not is_grid(Path("file.nc"))


def test_telling_a_grid_loads_no_heavy_library():
    path = grib(Path("g"), message("t2m", "2020", 280))
    script = f"""
import sys, pathlib, tempcast.sources.grid as grid
print(grid.is_grid(pathlib.Path("{path}")), {{"xarray", "eccodes", "pandas"}} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True set()\n"


@pytest.mark.parametrize(
    ("limit", "value"), [("MOST_MEMBERS", 1), ("MOST_UNPACKED_GB", 1e-7), ("MOST_EXPANSION", 1e-4)]
)
def test_oversized_zip_is_refused_before_unpacking(monkeypatch, limit, value):
    monkeypatch.setattr(files, limit, value)
    path = zipped(Path("large.zip"), {"a.nc": b"CDF\x01" + bytes(99), "b.nc": b"CDF\x01" + bytes(99)})
    with pytest.raises(TempcastError, match="past the limit"):
        read_grids([path], 44, 20)


@pytest.mark.parametrize(
    ("content", "reason"), [(b"\x89HDF..", "damaged"), (b"<html>", "damaged"), (b"PK\3\4", "inside")]
)
def test_bad_member_is_refused_and_leaves_nothing_behind(tmp_path, monkeypatch, content, reason):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(TempcastError, match=reason):
        read_grids([zipped(tmp_path / "bad.zip", {"a.nc": content})], 44, 20)
    assert [path.name for path in tmp_path.iterdir()] == ["bad.zip"]
