import json
from datetime import UTC, datetime, timedelta

from tests.standins.open_meteo import DAILY_LIMIT


def test_the_three_first_commands_run_as_processes(open_meteo, process):
    start = f"{datetime.now(UTC) - timedelta(days=200):%Y-%m-%d}"
    fetched = process("fetch", "--lat", 38, "--lon", 114.5, "--from", start)
    assert f"History: {start} 00:00" in fetched.stdout and "non-commercial" in fetched.stderr
    forecast = process("forecast", "--model", "dual", "--hours", 48)
    assert "38N-114.5E" in forecast.stdout and "Warning" not in forecast.stderr
    verified = process("verify")
    assert "backtest" in verified.stdout + verified.stderr


def test_json_says_what_is_stored_and_what_was_new(open_meteo, travel, cli):
    result = cli("fetch", "--place", "Hollywood", "--from", "2026-03-01", "--format", "json")
    (row,) = json.loads(result.stdout)
    assert "Found Hollywood, Florida, United States" in result.stderr
    assert (row["history_from"], row["history_to"]) == ("2026-03-01T05:00:00Z", "2026-03-10T06:00:00Z")
    assert (row["new_hours"], row["new_prompt_hours"]) == (5 * 24 - 5, 9 * 24 + 2)
    assert cli("fetch").stdout.startswith("Hollywood: nothing new.")


def test_a_server_that_is_down_fails_with_its_address(travel, cli):
    assert "Cannot reach Open-Meteo at 127.0.0.1" in cli("fetch", "--lat", 38, "--lon", 114.5, code=1).stderr
    assert "no sites yet" in cli("fetch", "--all-sites", code=1).stderr
    assert "Latitude 95" in cli("fetch", "--lat", 95, "--lon", 114.5, code=2).stderr


def test_incomplete_sites_fail_the_command(open_meteo, travel, cli):
    cli("fetch", "--lat", 38, "--lon", 114.5, "--from", "2026-03-01")
    open_meteo.fail(DAILY_LIMIT)
    result = cli("fetch", "--all-sites", "--format", "csv", code=1)
    assert "Daily API request limit" in result.stderr and "1 of 1 sites are incomplete" in result.stderr
    assert result.stdout.startswith("site,source,")
