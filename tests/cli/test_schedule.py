import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from tests.loggers import add_site

AWKWARD = 'it\'s 100% $HOME; `x` "y"'


def test_the_crontab_line_runs_this_installation_on_this_store(cli, shared, monkeypatch):
    Path(AWKWARD).mkdir()
    monkeypatch.setenv("TEMPCAST_DB", f"{AWKWARD}/my.db")
    monkeypatch.setenv("TEMPCAST_REPORTS", "pages")
    monkeypatch.setenv("TEMPCAST_UNIT", "F")
    Path("settings.toml").touch()
    add_site(cli, shared, "north field", end=pd.Timestamp.now("UTC"), days=12)
    cli("sites", "set", "--model", "persistence")

    [line] = cli(
        "schedule", "--time", "5:07", "--offline", "--site", "north field", "--config", "settings.toml"
    ).stdout.splitlines()

    *when, command = line.split(" ", 5)
    assert when == ["7", "5", "*", "*", "*"]
    command = re.split(r"(?<!\\)%", command)[0].replace(r"\%", "%")  # as cron does
    done = subprocess.run(["/bin/sh", "-c", command], env={}, cwd="/", capture_output=True, text=True, check=True)
    assert "°F" in done.stdout and Path("pages/north field.json").exists()


def test_systemd_accepts_the_units(cli):
    printed = cli(
        "schedule", "--systemd", "--time", "18:30", "--db", AWKWARD, "--jobs", "2", "--quiet", "--hourly"
    ).stdout
    assert "OnCalendar=*-*-* 18:30:00" in printed and "OnCalendar=*-*-* *:00/10:00" in printed
    assert r"""/it's 100%% $$HOME; `x` \"y\"" --jobs 2 --quiet""" in printed
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd is absent")
    _, *parts = re.split(r"# \S+/(\S+)\n", printed)
    for name, text in zip(parts[::2], parts[1::2], strict=True):
        Path(name).write_text(text)
    subprocess.run(["systemd-analyze", "verify", *(f"./{name}" for name in parts[::2])], check=True)


def test_hourly_gets_a_line_of_its_own_with_only_the_options_that_it_has(cli):
    *daily, hourly = cli(
        "schedule", "--hourly", "--time", "18:00", "--time", "6:00", "--offline", "--jobs", 2
    ).stdout.splitlines()
    assert [line.split()[:2] for line in daily] == [["0", "6"], ["0", "18"]]
    assert re.fullmatch(r"\*/10 \* \* \* \* \S+ hourly --db \S+ --offline --quiet", hourly)


def test_secrets_in_the_environment_are_named_but_not_copied(cli, monkeypatch):
    monkeypatch.setenv("TEMPCAST_ALERT_URLS", "json://me:s3cret@127.0.0.1")
    result = cli("schedule")
    assert "TEMPCAST_ALERT_URLS" in result.stderr and "s3cret" not in result.output


@pytest.mark.parametrize("wrong", [["--time", "24:00"], ["--time", "6"], ["--db", "a\n* * * * * b"], ["--db", "a\\%"]])
def test_what_cron_would_misread_is_refused(cli, wrong):
    assert not cli("schedule", *wrong, code=2).stdout
