import logging
from datetime import timedelta
from pathlib import Path

import pytest

from tempcast.reports.delivery import sending
from tests.loggers import add_site, everything, query

pytestmark = pytest.mark.usefixtures("orchard")

QUICK = ("daily", "--offline", "--no-pages")
FROST = ["Frost risk at orchard tonight", "Frost risk at orchard Wed 21 Jan night"]
TROUBLE = "tempcast daily failed in part"


@pytest.fixture(autouse=True)
def sure_of_frost(orchard, cli):
    cli("sites", "set", "--model", "persistence", "--frost", "25", "--heat", "50")


def subjects(receiver, path="s3cret-token"):
    return [title.partition(":")[0] for title in receiver.titles(path)]


def test_an_alert_fits_a_lock_screen_in_the_readers_unit(cli, receiver):
    cli(*QUICK, "--degrees", "F")
    title, body = (receiver.messages[0][part] for part in ("title", "message"))
    assert title == "Frost risk at orchard tonight: low 30.4 °F, >99% chance"
    assert body.startswith("Tue 20 Jan night: 30.4 °F") and "(77 °F or below): >99%" in body and len(body) < 240


def test_past_ten_sites_one_digest_names_them_all_and_a_long_one_is_split(cli, shared, receiver, monkeypatch):
    for number in range(10):
        add_site(cli, shared, f"site{number}", days=12)
    query("UPDATE sites SET (models, thresholds) = (SELECT models, thresholds FROM sites WHERE id = 1)")
    cli(*QUICK), cli(*QUICK)
    [digest] = receiver.messages
    assert digest["title"].startswith("Alerts for 11 sites") and len(digest["message"].splitlines()) == 22

    query("DELETE FROM alerts")
    monkeypatch.setattr("apprise.plugins.custom_json.NotifyJSON.body_maxlen", 500)
    cli(*QUICK)
    parts = [message["message"] for message in receiver.messages[1:]]
    assert max(map(len, parts)) <= 500 and "".join(parts).count("Frost risk") == 22


def test_only_a_chance_past_the_sites_threshold_alerts(cli, receiver):
    cli("sites", "set", "--frost", "-60")
    cli(*QUICK)
    assert not receiver.messages
    cli("sites", "set", "--heat", "-50")
    cli(*QUICK)
    assert subjects(receiver) == ["Heat measured at orchard today", "Heat risk at orchard Wed 21 Jan"]


def test_an_undelivered_alert_is_sent_again_but_only_where_it_failed(cli, receiver, monkeypatch):
    monkeypatch.setenv("TEMPCAST_ALERT_URLS", f"{receiver.url('phone')} {receiver.url('mail')}")
    receiver.down = {"mail"}
    assert "Alert URL 2 did not take the message" in cli(*QUICK, code=1).stderr
    assert Path("store-reports/orchard.json").exists()
    receiver.down = set()
    cli(*QUICK)
    cli(*QUICK)
    assert (subjects(receiver, "phone"), subjects(receiver, "mail")) == ([*FROST, TROUBLE], FROST)


def test_a_night_before_alerts_were_set_up_is_still_alerted(cli, receiver, monkeypatch):
    with monkeypatch.context() as without:
        without.delenv("TEMPCAST_ALERT_URLS")
        cli(*QUICK)
    cli(*QUICK)
    assert subjects(receiver) == FROST


def test_trouble_is_alerted_once_a_day(cli, now, receiver):
    for hours in (48, 1, 23):
        now.shift(timedelta(hours=hours))
        cli(*QUICK, code=1)
    assert receiver.titles() == [TROUBLE] * 2
    assert receiver.messages[0]["message"].startswith("orchard, forecast: The last reading")


def test_a_store_that_cannot_be_opened_is_alerted(cli, receiver):
    Path("store.db").write_text("not a database, and long enough to be read as one" * 9)
    cli(*QUICK, code=1)
    assert receiver.titles() == ["tempcast daily failed"] and "corrupt" in receiver.messages[0]["message"]


def test_a_silent_destination_is_given_up_on(cli, shared, receiver, monkeypatch):
    monkeypatch.setattr(sending, "LONGEST_SEND", 0.1)
    receiver.slow = {"s3cret-token"}
    for number in range(4):
        add_site(cli, shared, f"site{number}", days=12)
    query("UPDATE sites SET (models, thresholds) = (SELECT models, thresholds FROM sites WHERE id = 1)")

    trouble = cli(*QUICK, code=1).stderr

    assert trouble.count("did not answer") == 3 and "waits for the next run" in trouble
    assert not query("SELECT * FROM notices") and not query("SELECT * FROM alerts")


def test_alert_urls_and_keys_reach_no_output_log_report_or_store(cli, receiver, dead_url, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    receiver.down = {"s3cret-down"}
    refused = dead_url.replace("http://", "json://me:s3cret@") + "/s3cret"
    urls = [receiver.url(), receiver.url("s3cret-down"), refused, "nosuch://s3cret", "s3cret"]
    monkeypatch.setenv("TEMPCAST_ALERT_URLS", " ".join(urls))
    monkeypatch.setenv("TEMPCAST_OPEN_METEO_KEY", "s3cret-key")

    said = [cli("daily", code=1).output, cli("daily", "--test-alert", code=1).output, cli("schedule").output]

    assert subjects(receiver) == [*FROST, TROUBLE, "tempcast test"]
    assert all(f"Alert URL {number}" in said[0] for number in (2, 3, 4, 5))
    assert "s3cret" not in repr([said, caplog.text, everything(), [each["message"] for each in receiver.messages]])


def test_a_mistyped_url_shows_before_the_first_frost(cli, monkeypatch):
    cli("sites", "set", "--frost", "-60")
    monkeypatch.setenv("TEMPCAST_ALERT_URLS", "nosuch://token")
    assert "Alert URL 1 is not one that apprise knows" in cli(*QUICK, code=1).stderr
