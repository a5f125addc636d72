"""From a site's record to a trained version with its error paths. Nothing is stored."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from tempcast.core.arrays import Floats, known_mean
from tempcast.core.clock import DAY, HOUR, YEAR, Hour
from tempcast.core.record import Record
from tempcast.core.splits import Examples
from tempcast.core.uncertainty import fit_errors
from tempcast.core.version import Trained, Version
from tempcast.engine.examples import examples_of, trainable_members
from tempcast.engine.lineup import Lineup
from tempcast.engine.predicting import predict_one
from tempcast.engine.rehearsal import Rehearsal

LONGEST_TRAINING = 20 * YEAR  # older weather adds little, and belongs to another climate
_FEWEST_SCORED = 5 * DAY  # cases


def fit_version(
    record: Record, model: str, options: Mapping[str, Any], horizon: int, previous: Trained | None = None
) -> Trained:
    """Train on the whole record, continuing from `previous` if given, and collect the errors on held-out cases."""
    lineup = Lineup.of(model, options)
    members = trainable_members(record, lineup, horizon)
    guided = lineup.guided and len(record.guidance) > 0
    first, last = _period(record)
    examples = examples_of(record, max(first, last - LONGEST_TRAINING), last, horizon, lineup.window)
    rehearsal = Rehearsal.plan(lineup, members, examples, guided=guided)
    # If the held-out blocks have moved, the old weights have seen the new ones and cannot be continued.
    starts = previous.states if previous and previous.errors.facts["blocks"] == rehearsal.cycle else {}

    # Train the references, then the members of a blend, and then the model itself.
    references = [name for name in lineup.references if name != lineup.name and len(examples)]
    states = {name: rehearsal.fit_on_everything(name) for name in references}
    if members:
        forecasts = {}
        for name in members:
            states[name], forecasts[name] = rehearsal.run(name, starts.get(name))
        rehearsal = rehearsal.for_blend(forecasts)
    states[lineup.name], forecast = rehearsal.run(lineup.name, starts.get(lineup.name))

    # Its errors on the held-out cases give its ranges.
    held_out = rehearsal.calibration
    errors = fit_errors(rehearsal.trials[held_out], forecast[held_out], record.site.solar_offset)

    # Its score comes from those of them that lack nothing.
    intact = held_out[held_out < rehearsal.intact]
    scored = rehearsal.trials[intact]
    rmse = persistence_rmse = None
    if len(scored) >= _FEWEST_SCORED:
        persistence = predict_one(lineup, "persistence", states["persistence"], scored.cases)
        rmse, persistence_rmse = _rmse(forecast.mean[intact], scored), _rmse(persistence.mean, scored)
    version = Version(lineup.name, dict(options), horizon, first, last, rmse, persistence_rmse, guided, lineup.code)
    facts = {**errors.facts, "blocks": rehearsal.cycle, "variables": scored.cases.variables}
    return Trained(version, states, replace(errors, facts=facts))


def _period(record: Record) -> tuple[Hour, Hour]:
    """From the first reading to the last. Without readings, the hour when the newest guidance arrived."""
    hours = record.truth.observed if len(record.truth.observed) else [record.guidance.known_at.max() // HOUR]
    return int(hours[0]), int(hours[-1])


def _rmse(mean: Floats, examples: Examples) -> float:
    return round(float(np.sqrt(known_mean((mean - examples.outcomes) ** 2))), 4)
