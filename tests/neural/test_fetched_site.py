from datetime import timedelta

from tests.loggers import LATITUDE, LONGITUDE


def test_a_reanalysis_that_arrives_late_is_no_reason_to_train_afresh(travel, open_meteo, cli, monkeypatch):
    monkeypatch.setenv("TEMPCAST_GUIDANCE_MODELS", "ncep_gfs_global")
    cli("fetch", "--lat", LATITUDE, "--lon", LONGITUDE, "--from", "2025-10-01")
    cli("train", "--model", "dual", "--set", "network=false")
    for _ in range(5):  # past the monthly second look at the last three months
        travel.shift(timedelta(7))
        cli("fetch", "--all-sites")
        said = cli("train", "--model", "dual", "--update").stderr
        assert "Updating dual" in said and "afresh" not in said
