"""What every model must satisfy, checked on made-up weather."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from tempcast.archive.workspace import open_workspace
from tempcast.core.arrays import Floats
from tempcast.core.cases import Cases, cut
from tempcast.core.clock import DAY, HOUR, Hour, iso
from tempcast.core.record import Record
from tempcast.core.splits import Examples, holdout
from tempcast.core.version import State
from tempcast.engine.fitting import fit_version
from tempcast.engine.lineup import Lineup
from tempcast.engine.predicting import predict
from tempcast.ingest.import_request import ImportRequest
from tempcast.ingest.importing import import_files
from tempcast.jobs.backtest import Plan, backtest
from tempcast.jobs.forecast import Question, forecast
from tempcast.jobs.train import Training, train
from tempcast.parallel.batch import raise_failures
from tempcast.settings import Settings
from tempcast.store import forecasts
from tempcast.store.versions import pack, unpack
from tempcast.testing.weather import made_up_record, write_tables

ModelOptions = Mapping[str, Any] | None

_HOURS = 48
_DAYS_TO_SPARE = 16


def check_model(name: str, options: ModelOptions = None) -> None:
    """Run every check."""
    for check in CHECKS:
        check(name, options)


def check_shapes(name: str, options: ModelOptions = None) -> None:
    """A value for every case and lead, and each case's forecast the same alone as in a batch."""
    lineup, states, _, cases = _trained(name, options)
    prediction = predict(lineup, states, cases)
    assert prediction.mean.shape == (len(cases), _HOURS), f"the mean has shape {prediction.mean.shape}"
    assert prediction.spread is None or (prediction.spread > 0).all(), "the spread must be positive"
    for key, values in prediction.explanation.items():
        assert len(values) == len(cases), f"the explanation {key!r} needs a row for each case"
    alone = predict(lineup, states, cases[:1]).mean
    assert_allclose(alone, prediction.mean[:1], atol=0.01, err_msg="a forecast depends on the later cases in its batch")


def check_finite(name: str, options: ModelOptions = None) -> None:
    """Plausible temperatures whatever is missing: recent hours, all hours, the guidance, or every other variable."""
    lineup, states, record, cases = _trained(name, options)
    bare = record.history.until(record.history.end)
    bare.values[:, 1:] = np.nan
    for lack, degraded in (
        ("the last 12 hours", cases.without_readings(12)),
        ("any reading", cases.without_readings(lineup.window)),
        ("guidance", cases.without_guidance()),
        ("all variables but t2m", cut(replace(record, history=bare), cases.issued, _HOURS, lineup.window)),
    ):
        assert (np.abs(predict(lineup, states, degraded).mean) < 70).all(), f"the forecast is wild without {lack}"


def check_first_days(name: str, options: ModelOptions = None) -> None:
    """A model that sets `needs.starts_from_guidance` stays near the guidance with no readings, and with a day's."""
    lineup = Lineup.of(name, options)
    if not lineup.needs.starts_from_guidance:
        return
    whole = made_up_record(6)
    now = whole.history.start + 3 * DAY
    for hours in (0, DAY):
        record = replace(whole, history=whole.history.between(now + 1 - hours, now)).until(now)
        cases = cut(record, np.array([now]), _HOURS, lineup.window)
        mean = predict(lineup, fit_version(record, name, options or {}, _HOURS).states, cases).mean
        assert (np.abs(mean - cases.guidance().mean) < 5).all(), f"the forecast is wild with {hours} readings"


def check_save_and_load(name: str, options: ModelOptions = None) -> None:
    """A new instance gives from the stored state the same forecast as the instance that was trained."""
    lineup, states, record, cases = _trained(name, options)
    if not lineup.members:
        known = cut(record, np.arange(record.history.start + DAY, cases.issued[0] - _HOURS), _HOURS, lineup.window)
        examples = Examples(known, record.truth.t2m_at(known.valid).astype(np.float32))
        lineup = Lineup.of(name, options)
        states = {lineup.name: lineup.models[lineup.name].fit(holdout(known.issued, _HOURS).split(examples), None)}
    reloaded = predict(Lineup.of(name, options), unpack(*pack(dict(states))), cases)
    assert_array_equal(
        reloaded.mean, predict(lineup, states, cases).mean, "the state misses something that was learned"
    )


def check_no_leak(name: str, options: ModelOptions = None) -> None:
    """Changing every field of the history and the guidance after an hour leaves the forecasts issued then unchanged."""
    record = _record_for(Lineup.of(name, options))
    hour = record.history.end - 8 * DAY - 6
    # The sensor has just died. That shows only later, so it must not yet count against the last readings.
    record.history["t2m"][np.abs(record.history.hours - hour - 10) <= 11] = record.history.t2m_at(np.array(hour - 1))
    history, guidance = record.history.until(record.history.end), record.guidance
    history.values[history.hours > hour] += 10
    guidance = replace(guidance, values=guidance.values + 10 * (guidance.known_at > hour * HOUR)[:, None])
    changed = replace(record, history=history, guidance=guidance)
    before, after = (_issued_at(hour, each, name, dict(options or {})) for each in (record, changed))
    for command in before:
        assert_array_equal(after[command], before[command], f"{command} saw the future, or training does not repeat")


CHECKS = (check_shapes, check_finite, check_first_days, check_save_and_load, check_no_leak)


def _issued_at(hour: Hour, record: Record, name: str, options: dict[str, Any]) -> dict[str, Floats]:
    """Go from files to forecasts as a user would, in a store whose live model has seen all the data."""
    with TemporaryDirectory() as folder, open_workspace(Settings(db=Path(folder, "check.db"))) as workspace:
        history, guidance = write_tables(record, Path(folder))
        site = import_files(workspace, ImportRequest([history], "check", latitude=50, longitude=0)).site
        import_files(workspace, ImportRequest([guidance], "check", guidance=True))
        raise_failures(train(workspace, [site], [name], Training(options)))
        plan = Plan(iso(hour), every=DAY, options=options)
        raise_failures(backtest(workspace, [site], [name], plan))
        issued = forecast(workspace, site, Question(name, at=iso(hour))).issued
        assert issued
        hindcast = issued.forecast
        replayed = forecasts.load(workspace.db, site, plan.run_of(hindcast.run.model), hour, hour)
    return {
        command: np.concatenate([issue.t2m, issue.quantiles, issue.extremes["t2m"], *issue.extras.values()], axis=None)
        for command, issue in (("backtest", replayed), ("forecast --at", hindcast))
    }


def _record_for(lineup: Lineup) -> Record:
    return made_up_record(max(model.needs.days for model in lineup.models.values()) + _DAYS_TO_SPARE)


def _trained(name: str, options: ModelOptions) -> tuple[Lineup, Mapping[str, State], Record, Cases]:
    return _trained_once(name, json.dumps(dict(options or {})))


@lru_cache(maxsize=1)
def _trained_once(name: str, options: str) -> tuple[Lineup, Mapping[str, State], Record, Cases]:
    lineup = Lineup.of(name, json.loads(options))
    record = _record_for(lineup)
    end = record.history.end - 8 * DAY
    states = fit_version(record.until(end), name, json.loads(options), _HOURS).states
    return lineup, states, record, cut(record, np.arange(end, end + 5 * DAY, 5), _HOURS, lineup.window)
