import io
import json
import os
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tempcast.core.site import Origin
from tempcast.sources.open_meteo import CREDIT
from tempcast.store import credits, history
from tests.verification.made_up import SITE, START, daily_cycle, off_by, series, store, valid_hours

DAYS = 70
ISSUED = START + 6 + 24 * np.arange(DAYS)


def prose(result):
    return " ".join(result.stdout.split())


def figures(cli, *arguments):
    return pd.read_csv(io.StringIO(cli("verify", "--format", "csv", *arguments).stdout), dtype={"group": str})


@pytest.fixture
def season(workspace):
    """Lows of 5 °C, but for nine frosts: seven of -4 °C, and two of -0.1 °C that forecasts 0.8 °C too warm miss."""
    lows = np.full(DAYS + 4, 5.0)
    lows[5:50:5] = [-4] * 7 + [-0.1] * 2
    truth = series(daily_cycle(DAYS + 3, mean=5) + np.repeat(lows, 24)[12:-12])
    persistence = truth.t2m_at(valid_hours(ISSUED)) + 3.2
    runs = [
        off_by(error, truth, ISSUED, model=model, kind="live", persistence=persistence)
        for model, error in (("auto", 0.8), ("dual", -1.6), ("persistence", 3.2))
    ]
    return store(workspace, truth, *runs)


def test_the_verdict_leads_and_everything_fits_eighty_columns(season, cli):
    result = cli("verify")
    verdict = prose(result).partition("How far off?")[0]
    assert "Truth: a logger (a thermometer). auto - Off by 0.8 °C on average over 3,360 hours of 70" in verdict
    assert "Lows ran 0.8 °C too warm (70 forecasts); 2 of 9 frosts were missed, with 0 false alarms." in verdict
    assert "Better than persistence (errors 75% smaller) and dual (errors 50% smaller)." in verdict
    assert "Worse than auto (errors 100% larger)." in verdict
    assert "held 0% of the temperatures, so it is too narrow" in verdict
    assert "1-24 1,680 +0.80 ±0.00 0.80 ±0.00 0.80 ±0.00" in prose(result)
    assert "Open-Meteo" not in result.stdout
    assert max(map(len, result.stdout.splitlines())) <= 80


def test_fahrenheit_scales_errors_for_people_and_leaves_data_alone(season, cli):
    assert "Lows ran 1.4 °F too warm" in prose(cli("verify", "--degrees", "F"))
    assert figures(cli, "--degrees", "F").equals(figures(cli))


@pytest.mark.parametrize(("by", "groups"), [("lead", 48), ("hour", 24), ("month", 3), ("season", 2)])
def test_every_cut_is_in_the_data_and_in_the_table(season, cli, by, groups):
    table = figures(cli, "--by", by, "--model", "dual")
    rows = table.query("by == @by and subject == 'hourly' and score == 'bias'")
    assert (len(rows), rows["count"].sum(), set(rows.value)) == (groups, DAYS * 48, {-1.6})
    assert f"{rows.group.iloc[-1]} {rows['count'].iloc[-1]:,} -1.60" in prose(cli("verify", "--by", by))


def test_the_data_is_one_tidy_table_with_a_count_for_every_figure(season, cli):
    table = figures(cli)
    key = ["site", "model", "truth", "subject", "view", "ahead", "versus", "by", "group", "score"]
    assert list(table) == [*key, "value", "low", "high", "count"]
    assert not table.duplicated(key).any()
    assert ((table["count"] > 0) == table.value.notna()).all()
    missed = table.query("model == 'auto' and subject == 'frost' and ahead == 1 and by == 'all' and score == 'misses'")
    assert missed[["value", "count"]].to_numpy().tolist() == [[2, DAYS]]
    rows = json.loads(cli("verify", "--format", "json").stdout)
    assert len(rows) == len(table)
    first = ["orchard", "auto", "final", "hourly", None, None, None, "all", "all", "bias", 0.8, 0.8, 0.8, DAYS * 48]
    assert list(rows[0].values()) == first


def test_from_and_to_select_by_issue_time_and_a_short_period_names_no_winner(season, cli):
    text = prose(cli("verify", "--from", "2024-01-05T06:00", "--to", "2024-01-07T06:00", "--model", "auto"))
    assert "over 144 hours of 3 forecasts" in text
    assert "Too few cases to rank against persistence" in text
    assert "Better than" not in text
    assert "no live forecasts issued in that period" in prose(cli("verify", "--from", "2030-01-01"))


def test_wrong_requests_are_named(season, cli):
    assert "auto, dual, persistence" in cli("verify", "--model", "duel", code=1).stderr
    assert "Swap" in cli("verify", "--from", "2024-02-01", "--to", "2024-01-01", code=2).stderr
    assert "not a time" in cli("verify", "--from", "soon", code=2).stderr
    assert "season" in cli("verify", "--by", "week", code=2).stderr


def test_an_ascii_pipe_gets_plain_text(season, process):
    output = process("verify", env=os.environ | {"PYTHONIOENCODING": "ascii"}).stdout
    assert "Lows ran 0.8 C too warm" in output
    assert output.isascii()
    assert "\x1b" not in output
    assert "??" not in output


def test_straight_after_a_first_forecast_it_says_when_and_points_to_backtest(workspace, cli):
    truth = series(daily_cycle(5))
    store(workspace, truth.until(START + 6), off_by(0, truth, [START + 6], kind="live"))
    text = prose(cli("verify"))
    assert "from 2024-01-04 07:00 to 2024-01-06 06:00" in text
    assert "tempcast backtest" in text
    as_json = cli("verify", "--format", "json")
    assert json.loads(as_json.stdout) == []
    assert "Nothing to score yet" in as_json.stderr


def test_backtests_hindcasts_and_the_live_record_never_mix(workspace, cli):
    truth = series(daily_cycle(9))
    runs = [
        off_by(error, truth, ISSUED[:3], kind=kind, label=label)
        for error, kind, label in ((1, "backtest", ""), (2, "backtest", "wide"), (3, "hindcast", ""))
    ]
    store(workspace, truth, *runs)
    assert "no live forecasts yet" in prose(cli("verify"))
    biases = figures(cli, "--backtest").query("subject == 'hourly' and by == 'all' and score == 'bias'")
    assert dict(zip(biases.model, biases.value, strict=True)) == {"auto": 1, "auto (wide)": 2}
    assert set(figures(cli, "--backtest", "--model", "auto (wide)").model) == {"auto (wide)"}


def test_a_reanalysis_site_has_labelled_provisional_scores_until_the_final_values_come(workspace, cli):
    prompt = series(daily_cycle(5))
    origin = Origin("reanalysis", "ERA5-Land", "Copernicus", distance_km=3.21, height_difference_m=-41.6)
    run = off_by(1, prompt, [START + 6], kind="live")
    site = store(workspace, series([]), run, site=replace(SITE, source="cds", origin=origin))
    history.save(workspace.db, site, prompt, prompt=True)
    credits.add(workspace.db, site, CREDIT)
    text = prose(cli("verify"))
    assert "auto, against provisional hours - Off by 1.0 °C" in text
    assert "ERA5-Land (a reanalysis, not a thermometer; 3.2 km from the site; 42 m lower)" in text
    assert "Copernicus" in text
    assert "https://open-meteo.com" in text

    history.save(workspace.db, site, series(daily_cycle(1) - 2))
    biases = figures(cli).query("subject == 'hourly' and by == 'all' and score == 'bias'")
    assert biases[["truth", "value", "count"]].to_numpy().tolist() == [["final", 3, 17], ["provisional", 1, 31]]


def test_drift_is_a_warning_that_stays_out_of_the_data(workspace, cli):
    truth = series(daily_cycle(DAYS + 3))
    store(workspace, truth, off_by(np.repeat([1, 3], [DAYS - 14, 14])[:, None], truth, ISSUED, kind="live"))
    warning = "RMSE in the last 14 days scored is 3.0 °C (672 hours), against 1.0 °C before"
    assert warning in prose(cli("verify"))
    as_json = cli("verify", "--format", "json")
    assert warning in as_json.stderr
    assert json.loads(as_json.stdout)
