"""From a trained version to forecasts. Backtests and live forecasts both come through here, and nothing is stored."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from tempcast.core import clock
from tempcast.core.arrays import Floats, Ints
from tempcast.core.cases import Cases, cut
from tempcast.core.clock import Instant
from tempcast.core.errors import TempcastError
from tempcast.core.forecast import EXTREME, LEVELS, Forecasts, Run
from tempcast.core.prediction import NORMAL, WITHOUT_READINGS, Prediction
from tempcast.core.record import Record
from tempcast.core.site import Site
from tempcast.core.uncertainty import ensembles
from tempcast.core.version import State, Trained
from tempcast.engine.lineup import Lineup

RECENT = 6  # hours without a reading, beyond the cutter's own filling, that make any forecast a fallback
_BATCH = 2000


def forecast_from(trained: Trained, record: Record, issued: Ints, run: Run, hours: int | None = None) -> Forecasts:
    """Forecast at each issue hour, from what was known then."""
    lineup = Lineup.of(trained.version.model, trained.version.options)
    cases = cut(record, issued, trained.version.horizon, lineup.window)
    return publish(trained, lineup, cases, predict(lineup, trained.states, cases, hours), record.site, run)


def predict(lineup: Lineup, states: Mapping[str, State], cases: Cases, hours: int | None = None) -> Prediction:
    """The lineup's forecast for the first `hours` leads."""
    members = {name: predict_one(lineup, name, states[name], cases) for name in lineup.members if name in states}
    whole = predict_one(lineup, lineup.name, states[lineup.name], cases.with_members(members))
    spread = None if whole.spread is None else whole.spread[:, :hours]
    return replace(whole, mean=whole.mean[:, :hours], spread=spread)


def predict_one(lineup: Lineup, name: str, state: State, cases: Cases) -> Prediction:
    """One model's forecast, in batches of bounded size, checked, and with a regime for every case."""
    prediction = join([lineup.models[name].predict(state, batch) for batch in _batches(cases)])
    for values in (prediction.mean, prediction.spread):
        if values is not None and not (values.shape == cases.valid.shape and np.isfinite(values).all()):
            raise TempcastError(
                f"{name} did not give a finite value for every case and lead, so nothing was stored. "
                "Check its options, or report this to its author."
            )
    regime = np.full(len(cases), NORMAL) if prediction.regime is None else prediction.regime
    unread = np.isnan(cases.past("t2m", RECENT)).all(axis=1)
    return replace(prediction, regime=np.where(unread & (regime == NORMAL), WITHOUT_READINGS, regime))


def join(parts: Sequence[Prediction]) -> Prediction:
    """Predictions for successive cases as one."""
    first = parts[0]
    return replace(
        first,
        mean=np.concatenate([part.mean for part in parts]),
        spread=None if first.spread is None else np.concatenate([np.asarray(part.spread) for part in parts]),
        regime=None if first.regime is None else np.concatenate([np.asarray(part.regime) for part in parts]),
        explanation={name: np.concatenate([part.explanation[name] for part in parts]) for name in first.explanation},
    )


def publish(
    trained: Trained,
    lineup: Lineup,
    cases: Cases,
    prediction: Prediction,
    site: Site,
    run: Run,
    made_at: Instant | None = None,
) -> Forecasts:
    """Add to a prediction its quantiles, its highs and lows, and the references' curves for the same cases."""
    hours = prediction.mean.shape[1]
    made_at = made_at or clock.now()
    quantiles = np.empty((len(cases), hours, len(LEVELS)), np.float32)
    found = [np.empty(0, EXTREME)]
    for rows, ensemble in ensembles(trained.errors, cases.issued, prediction):
        quantiles[rows] = ensemble.quantiles()
        found += [ensemble.extremes(*period, site.thresholds) for period in ensemble.whole_periods(site.solar_offset)]
    extremes = np.concatenate(found)
    if run.kind == "live":
        extremes = extremes[extremes["start"] * clock.HOUR > made_at]
    return Forecasts(
        run,
        cases.issued,
        np.full(len(cases), made_at),
        np.full(len(cases), trained.version.id),
        np.asarray(prediction.regime),
        prediction.mean,
        quantiles,
        {name: curve[:, :hours] for name, curve in _reference_curves(trained, lineup, cases).items()},
        extremes[np.lexsort((extremes["start"], extremes["issued"]))],
    )


def _reference_curves(trained: Trained, lineup: Lineup, cases: Cases) -> dict[str, Floats]:
    curves = {name: predict_one(lineup, name, trained.states[name], cases).mean for name in lineup.references}
    # Unlike the nwp model, raw guidance as a yardstick must not fall back on anything where it is missing.
    return curves | {"nwp": np.concatenate([batch.guidance().mean for batch in _batches(cases)])}


def _batches(cases: Cases) -> Iterator[Cases]:
    return (cases[start : start + _BATCH] for start in range(0, len(cases), _BATCH))
