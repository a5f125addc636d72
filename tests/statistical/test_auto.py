"""`auto` on real data from before the benchmark's test periods."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.hard_cases import RUN, ratio, short_history
from benchmarks.protocol import coverage, guided_tasks, history_tasks, observed
from tempcast.core.cases import cut
from tempcast.engine.fitting import fit_version
from tempcast.engine.lineup import Lineup
from tempcast.engine.predicting import forecast_from, predict
from tempcast.testing.weather import made_up_record


@pytest.fixture(scope="module")
def budva(shared):
    task = guided_tasks(tuning=True)[1]
    return task, fit_version(task.record.until(task.test_from), "auto", {}, 48)


def replay(budva, guidance):
    task, trained = budva
    record = replace(task.record, guidance=guidance)
    forecasts = forecast_from(trained, record, task.issued[::3], RUN, task.hours)
    notes = predict(Lineup.of("auto"), trained.states, cut(record, task.issued[:1], 48, Lineup.of("auto").window)).notes
    return forecasts, (forecasts.quantile(90) - forecasts.quantile(10)).mean(), " ".join(notes)


def test_it_beats_raw_guidance_with_an_honest_range(budva):
    forecasts, _, notes = replay(budva, budva[0].record.guidance)
    outcome = observed(budva[0], forecasts)
    assert 0.5 < ratio(forecasts, outcome, "nwp") < 0.9
    assert 0.7 < coverage(forecasts, outcome) < 0.92
    assert "Blended from guided" in notes


@pytest.mark.parametrize(
    ("degrade", "note"),
    [
        (lambda given: replace(given, models=tuple(map(str.upper, given.models))), "No correction has been learned"),
        (lambda given: given.where(given.model == 1), "Missing from the guidance"),
        (lambda given: replace(given, known_at=given.known_at + 30 * 3600), "They come from earlier days"),
        (lambda given: given.where(given.valid < 0), "no current guidance"),
    ],
)
def test_poor_guidance_gives_a_sound_forecast_a_wider_range_and_a_note(budva, degrade, note):
    guidance = budva[0].record.guidance
    forecasts, width, notes = replay(budva, degrade(guidance))
    assert ratio(forecasts, observed(budva[0], forecasts), "persistence") < 1
    assert width > replay(budva, guidance)[1]
    assert note in notes


def test_there_is_no_jump_where_the_guidance_ends_in_a_warm_spell(budva):
    task, trained = budva
    issued, guidance = task.issued[:1], task.record.guidance
    warmer = np.clip(guidance.valid - issued[0], 0, 20)[:, None] * [0.6, 0.6, 0, 0, 0]
    ending = replace(guidance, values=guidance.values + warmer).where(guidance.valid <= issued[0] + 24)
    forecast = forecast_from(trained, replace(task.record, guidance=ending), issued, RUN)
    assert np.isnan(forecast.references["nwp"][0, 24]) and np.isfinite(forecast.references["nwp"][0, 23])
    for curve in (forecast.t2m, forecast.extras["d2m"]):
        assert abs(curve[0, 24] - curve[0, 23]) < 2


def test_a_fortnight_of_history_beats_persistence_in_every_season(shared):
    tasks = history_tasks(tuning=True)[:4]
    for season in range(4):
        against_persistence, _, covered = np.mean(
            [short_history(task, 14, task.test_from + season * 2100) for task in tasks], axis=0
        )
        assert against_persistence < 1
        assert covered > 0.7


def test_a_neural_member_joins_the_blend(cli, stock):
    stock(days=130, guided=False)
    cli("train", "--set", "members=td-lstm")
    assert "td-lstm" in cli("forecast", "--at", "last").stdout


def test_a_weather_model_that_stopped_arriving_is_left_out():
    record = made_up_record(30)
    now, given = record.history.end - 72, record.guidance
    trained = fit_version(record.until(now), "guided", {}, 24)
    stopped = given.where((given.model == 0) | (given.known_at < (now - 60) * 3600))
    outdated = (stopped.model == 1) & (stopped.valid > now)
    with_old_run, without = (
        forecast_from(trained, replace(record, guidance=guidance), np.array([now]), RUN).t2m
        for guidance in (replace(stopped, values=stopped.values + 9 * outdated[:, None]), stopped)
    )
    assert np.array_equal(with_old_run, without)
