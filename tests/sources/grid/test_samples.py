"""Real downloads give the values that were read from them independently."""

import shutil
import tempfile

import numpy as np
import pytest
import xarray as xr

from tempcast.core.errors import TempcastError
from tempcast.sources.grid import is_grid, read_grids
from tests.data import hour
from tests.grids import saved, zipped


@pytest.fixture
def samples(shared):
    return shared / "samples/cds"


def at(found, variable, time):
    return found.history[variable][hour(time) - found.history.start]


@pytest.mark.parametrize(
    ("pattern", "site", "known"),
    [
        ("era5land_2020-01_grib.zip", (44, 20), [("t2m", "2020-01-15 12:00", 6.89)]),
        (
            "era5land_3days.grib",
            (44, 20),
            [
                ("t2m", "2020-01-28 12:00", 9.595),
                ("tp", "2020-01-27 00:00", np.nan),
                ("tp", "2020-01-27 01:00", 0.2515),
                ("tp", "2020-01-29 03:00", 1.734),
            ],
        ),
        ("era5land_2020-01_tp.nc", (44, 20), [("tp", "2020-01-30 00:00", 0)]),
        ("era5land_coast_six_vars.nc", (13.7, -89.2), [("t2m", "2025-10-17", 22.0), ("tp", "2025-10-17", np.nan)]),
        ("era5land_zip_named_nc.nc", (13.7, -89.2), [("t2m", "2025-10-12", 296.0226 - 273.15)]),
        (
            "reanalysis-era5-land-timeseries-*",
            (None, None),
            [("t2m", "2024-01-15 18:00", 28.37), ("sp", "2024-01-15 18:00", 939.77), ("tp", "2024-01-15 18:00", 0.154)],
        ),
        ("era5land_timeseries_tp_excerpt.csv", (None, None), [("tp", "2001-01-01 11:00", 4.170)]),
        ("data_stream-*", (17.5, 78.5), [("d2m", "2023-09-05", 21.86), ("tp", "2023-09-05", 0.766)]),
        ("era5_new_mixed_expver.nc", (22.5, 75.5), [("t2m", "2024-12-01 12:00", 23.60)]),
        (
            "era5_one_hour_lon360.grib",
            (13.165, -59.543),
            [("t2m", "2020-06-23 18:00", 27.45), ("tp", "2020-06-23 18:00", 0.104)],
        ),
        ("era5land_old_packed.nc", (40.4, -3.7), [("t2m", "1991-07-01", 25.76)]),
    ],
)
def test_sample_gives_its_known_values(samples, pattern, site, known):
    paths = sorted(samples.glob(pattern))
    assert all(map(is_grid, paths))
    found = read_grids(paths, *site)
    for variable, time, value in known:
        assert at(found, variable, time) == pytest.approx(value, abs=0.001 if variable == "tp" else 0.01, nan_ok=True)


def test_zipped_time_series_names_its_place_and_leaves_nothing_behind(samples, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    members = {path.name: path.read_bytes() for path in samples.glob("reanalysis-*")}
    found = read_grids([zipped(tmp_path / "reply", members)])
    rain = found.history.between(hour("2022-01-01"), hour("2022-12-31 23:00"))["tp"]
    assert (found.latitude, found.longitude, found.origin.description) == (-22.9, -47.1, "ERA5-Land at 22.9S 47.1W")
    assert rain.sum() == pytest.approx(1186.8, abs=0.1)
    assert rain.min() == 0
    assert [path.name for path in tmp_path.iterdir()] == ["reply"]


def test_grib_gets_no_index_and_agrees_with_netcdf(samples, tmp_path):
    shutil.copy(samples / "era5land_3days.grib", tmp_path)
    from_grib = read_grids([tmp_path / "era5land_3days.grib"], 44.23, 19.77).history
    from_netcdf = read_grids([samples / "era5land_2020-01_tp.nc"], 44.23, 19.77).history
    assert from_grib["tp"][1:] == pytest.approx(from_netcdf.between(from_grib.start + 1, from_grib.end)["tp"], abs=1e-4)
    assert [path.name for path in tmp_path.iterdir()] == ["era5land_3days.grib"]


def test_grib_converted_by_cfgrib_keeps_its_days_of_steps(samples, tmp_path):
    options = {"indexpath": "", "filter_by_keys": {"shortName": ["2t", "tp"]}}
    with xr.open_dataset(samples / "era5land_3days.grib", engine="cfgrib", backend_kwargs=options) as cube:
        found = read_grids([saved(cube, tmp_path / "converted.nc")], 44, 20)
    assert len(found.history) == 72
    assert at(found, "t2m", "2020-01-28 12:00") == pytest.approx(9.595, abs=0.001)
    assert at(found, "tp", "2020-01-29 03:00") == pytest.approx(1.734, abs=0.001)


@pytest.mark.parametrize("form", ["point.nc", "bare.nc", "point.csv", "box.csv"])
def test_rain_cut_from_a_grid_is_still_cumulative(samples, tmp_path, form):
    with xr.open_dataset(samples / "era5land_2020-01_tp.nc") as grid:
        cut = grid.isel(latitude=[4, 5], longitude=[5, 6]) if form == "box.csv" else grid.isel(latitude=5, longitude=5)
        cut = cut.drop_vars(["expver", "number"]).drop_attrs() if form == "bare.nc" else cut
        cut.to_dataframe().to_csv(form) if form.endswith("csv") else cut.to_netcdf(form)
    assert at(read_grids([tmp_path / form], 44, 20), "tp", "2020-01-29 03:00") == pytest.approx(1.734, abs=0.001)


def test_only_the_last_month_is_provisional(samples):
    history = read_grids([samples / "era5_new_mixed_expver.nc"], 22.5, 75.5).history
    assert history.hours[history.provisional].tolist() == [hour("2024-12-01 12:00")]


def test_old_expver_dimension_is_merged(samples, tmp_path):
    with xr.open_dataset(samples / "era5_old_expver.nc") as old:
        found = read_grids([saved(old.rename(u100="u10"), tmp_path / "old.nc", format="NETCDF3_64BIT")], 43, 7)
    assert [at(found, "u10", "2020-01-01"), at(found, "u10", "2021-10-01")] == pytest.approx([-0.62, -2.56], abs=0.001)
    assert found.history.provisional[[0, -1]].tolist() == [False, True]


@pytest.mark.parametrize(
    ("name", "site", "reason"),
    [
        ("era5land_coast_lon360.nc", (13.7, -89.2), "holds snowc, and none of t2m"),
        ("era5_old_expver.nc", (43, 7), "holds u100, v100"),
        ("era5land_coast_six_vars.nc", (13, -90), "empty over the sea"),
        ("era5land_3days.grib", (20, 44), "covers 43.5N 19.5E to 44.5N 20.8E"),
        ("era5land_3days.grib", (None, None), "--lat and --lon"),
    ],
)
def test_refusal_names_the_cause(samples, name, site, reason):
    with pytest.raises(TempcastError, match=reason):
        read_grids([samples / name], *site)


def test_useless_file_beside_a_useful_one_is_only_noted(samples):
    found = read_grids(sorted(samples.glob("era5land_coast_*")), 13.7, 270.8)
    assert (found.longitude, found.history["t2m"].round(2).tolist()) == (-89.2, [22.0])
    assert "holds snowc" in found.notes[0]


@pytest.mark.parametrize("share", [0.001, 0.51, 0.9999])
@pytest.mark.parametrize(
    ("name", "site"),
    [
        ("era5land_3days.grib", (44, 20)),
        ("era5land_2020-01_tp.nc", (44, 20)),
        ("era5land_old_packed.nc", (40.4, -3.7)),
        ("era5land_2020-01_grib.zip", (44, 20)),
    ],
)
def test_interrupted_download_is_refused(samples, tmp_path, name, site, share):
    whole = (samples / name).read_bytes()
    (tmp_path / name).write_bytes(whole[: int(len(whole) * share)])
    assert is_grid(tmp_path / name)
    with pytest.raises(TempcastError, match="cut short or damaged"):
        read_grids([tmp_path / name], *site)


def test_tables_are_not_grids(shared):
    assert not any(map(is_grid, (shared / "user-files").iterdir()))


def test_import_command_adds_variables_from_later_files(samples, cli, workspace):
    temperature, *others = sorted(samples.glob("reanalysis-*"))
    cli("import", temperature, "--site", "campinas")
    cli("import", *others, "--site", "campinas")
    site = workspace.site("campinas")
    stored = workspace.record(site).history.between(hour("2024-01-15 18:00"), hour("2024-01-15 18:00"))
    assert (site.latitude, site.longitude, site.origin.kind) == (-22.9, -47.1, "reanalysis")
    assert [stored[name][0] for name in ("t2m", "sp", "tp")] == pytest.approx([28.37, 939.77, 0.154], abs=0.005)


def test_import_command_shows_the_distance_and_refuses_open_sea(samples, cli):
    coast = samples / "era5land_coast_six_vars.nc"
    assert "empty over the sea" in cli("import", coast, "--site", "sea", "--lat", 13, "--lon", -90, code=1).stderr
    assert "3.3 km" in cli("import", coast, "--site", "town", "--lat", 13.73, "--lon", -89.2).output
