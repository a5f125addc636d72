import json
from dataclasses import replace

import pytest

from tests.standins.home_assistant import HomeAssistant
from tests.standins.server import OUTAGE

pytestmark = pytest.mark.usefixtures("travel", "iem")


@pytest.fixture(autouse=True)
def chicago(open_meteo):
    open_meteo.places.append({"name": "Chicago", "latitude": 41.85, "longitude": -87.65})


def failures(cli, *options):
    checks = json.loads(cli("check-services", "--format", "json", *options, code=1).stdout)
    return {check["service"]: check["detail"] for check in checks if not check["ok"]}


def test_sound_services_pass_cheaply_and_nothing_is_stored(cli, open_meteo, tmp_path):
    assert cli("check-services").stdout.count(" ok ") == 13
    assert open_meteo.weight < 35 and not (tmp_path / "store.db").exists()


def test_each_fault_is_laid_at_its_own_service(cli, open_meteo, iem):
    iem.fail(OUTAGE)
    open_meteo.uncovered.add("cmc_gem_gdps")
    open_meteo.fail(lambda reply: replace(reply, body=reply.body.replace(b"dew_point", b"dewpoint")), when="era5")
    failed = failures(cli)
    assert [*failed] == ["reanalysis", "current guidance", "past guidance, cmc_gem_gdps", "airport reports"]
    assert "no plausible values of d2m" in failed["reanalysis"] and "503" in failed["airport reports"]


def test_a_regional_model_is_checked_in_its_own_domain_and_for_its_own_days(cli, monkeypatch):
    monkeypatch.setenv("TEMPCAST_GUIDANCE_MODELS", "dwd_icon_d2 jma_msm meteoswiss_icon_ch1 ncep_gfs_global")
    details = {each["service"]: each["detail"] for each in json.loads(cli("check-services", "--format", "json").stdout)}
    assert details["current guidance"].startswith("4 models")
    assert details["past guidance, dwd_icon_d2"].endswith("known 16 h ahead")


def test_home_assistant_is_tried_if_it_is_set_up(cli, monkeypatch):
    monkeypatch.setenv("TEMPCAST_GUIDANCE_MODELS", " ")
    with HomeAssistant() as home:
        home.install(monkeypatch).add("sensor.orchard", [(0, 3.5)])
        assert "1 thermometers, 1 with long-term statistics" in cli("check-services", "--format", "csv").stdout


def test_copernicus_is_tried_when_asked(cli):
    failed = failures(cli, "--cds")
    assert [*failed] == ["Copernicus"] and "key" in failed["Copernicus"]
