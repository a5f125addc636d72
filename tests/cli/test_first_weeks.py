"""A site with guidance, from before its first reading."""

from pathlib import Path

import pandas as pd
import pytest

from tests.faults.frosty import PLACE, WEDNESDAY, Orchard, document, page, write_guidance, write_readings


@pytest.fixture
def orchard(cli, time_machine):
    time_machine.move_to(WEDNESDAY.timestamp(), tick=False)
    return Orchard(cli, time_machine, lows=[-4], start=None)


def trainings(workspace):
    return workspace.db.execute("SELECT count(*) FROM versions WHERE model = 'auto'").fetchone()[0]


def test_every_command_works_before_the_first_reading(orchard, cli):
    orchard.move_to("Wed 18:10", readings=False)
    assert "Nothing has been learned" in " ".join(cli("forecast", "--offline").stdout.split())
    assert len(orchard.table("forecast", "--offline", "--hours", 168)) == 168
    orchard.daily()
    cli("hourly", "--offline")
    assert document()["next_low"]["chance"] > 0.8
    assert "Nothing has been learned" in page()
    cli("status")
    cli("report", "--out", "page.html")
    assert Path("page.html").exists()
    assert orchard.table("train")["rmse"].isna().all()
    replayed = orchard.table("backtest", "--from", "2026-03-09", "--every", 24)
    assert (replayed["forecasts"].item(), replayed["rmse"].isna().item()) == (3, True)
    assert "no temperatures yet" in cli("forecast", "--offline", "--model", "local", code=1).stderr


def test_it_trains_again_whenever_the_record_has_grown_by_a_tenth(orchard, cli, workspace):
    orchard.move_to("Wed 18:10", readings=False)
    for hours, expected in ((3, 1), (5, 1), (24, 2), (28, 2), (200, 3), (215, 3), (222, 4)):
        cli("import", write_readings(orchard.truth[: orchard.now][-hours:]), *PLACE)
        cli("forecast", "--offline")
        assert trainings(workspace) == expected, hours


def test_past_guidance_that_arrives_later_is_learned_from(orchard, cli):
    orchard.guided = False
    orchard.move_to("Wed 18:10")
    for days in (2, 15):
        cli(
            "import",
            write_guidance(orchard.truth[WEDNESDAY - pd.Timedelta(days=days - 1) :], orchard.now),
            "--guidance",
        )
        assert f"Learned from {days} days" in " ".join(cli("forecast", "--offline").stdout.split())


def test_a_model_trained_up_to_a_chosen_day_is_left_alone(orchard, cli, workspace):
    orchard.move_to("Wed 18:10")
    cli("train", "--until", "2026-02-22")
    cli("forecast", "--offline")
    assert trainings(workspace) == 1
