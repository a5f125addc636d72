"""From a trained version to forecasts. Backtests and live forecasts both come through here, and nothing is stored."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tempcast.core.arrays import Floats, Ints
from tempcast.core.cases import Cases, cut
from tempcast.core.clock import HOUR, Instant
from tempcast.core.ensemble import Ensemble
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


@dataclass(frozen=True)
class Draft:
    """Forecasts for a batch of cases, from which everything that is stored or shown is read."""

    cases: Cases
    version: int
    prediction: Prediction
    ensembles: Sequence[tuple[Ints, Ensemble]]  # each with the rows of the cases that it stands for
    references: Mapping[str, Floats]

    def forecasts(self, site: Site, run: Run, hours: int, made_at: Instant) -> Forecasts:
        """The first `hours` leads, with their quantiles, highs and lows."""
        count = len(self.cases)
        quantiles = np.empty((count, hours, len(LEVELS)), np.float32)
        found = [np.empty(0, EXTREME)]
        for rows, ensemble in self.ensembles:
            quantiles[rows] = ensemble.quantiles()[:, :hours]
            periods = ensemble.whole_periods(site.solar_offset)
            found += [
                ensemble.extremes(period, leads, site.thresholds) for period, leads in periods if leads.stop <= hours
            ]
        extremes = np.concatenate(found)
        if run.kind == "live":
            extremes = extremes[extremes["start"] * HOUR > made_at]
        return Forecasts(
            run,
            self.cases.issued,
            np.full(count, made_at),
            np.full(count, self.version),
            np.asarray(self.prediction.regime),
            self.prediction.mean[:, :hours],
            quantiles,
            {name: curve[:, :hours] for name, curve in self.references.items()},
            extremes[np.lexsort((extremes["start"], extremes["issued"]))],
        )


@dataclass(frozen=True)
class Forecaster:
    """A trained version together with its models."""

    trained: Trained
    lineup: Lineup

    @classmethod
    def of(cls, trained: Trained) -> Self:
        return cls(trained, Lineup.of(trained.version.model, trained.version.options))

    def draft(self, record: Record, issued: Ints, known_by: Instant | None = None) -> Draft:
        """Forecast at each issue hour. Guidance counts up to `known_by` if given, else up to that hour."""
        lineup, trained = self.lineup, self.trained
        cases = cut(record, issued, trained.version.horizon, lineup.window, known_by)
        prediction = predict(lineup, trained.states, cases)
        references = {name: predict_one(lineup, name, trained.states[name], cases).mean for name in lineup.references}
        # The model `nwp` fills in where guidance is missing. As a yardstick, raw guidance must keep its gaps.
        references["nwp"] = np.concatenate([batch.guidance().mean for batch in _batches(cases)])
        return Draft(
            cases, trained.version.id, prediction, list(ensembles(trained.errors, issued, prediction)), references
        )


def forecast_from(
    trained: Trained, record: Record, issued: Ints, run: Run, hours: int | None = None, made_at: Instant = 0
) -> Forecasts:
    """Replay the forecasts of these issue hours, each from what was known then."""
    draft = Forecaster.of(trained).draft(record, issued)
    return draft.forecasts(record.site, run, hours or trained.version.horizon, made_at)


def predict(lineup: Lineup, states: Mapping[str, State], cases: Cases) -> Prediction:
    """The forecast of the lineup's own model, which is given its members' forecasts first."""
    members = {name: predict_one(lineup, name, states[name], cases) for name in lineup.members if name in states}
    return predict_one(lineup, lineup.name, states[lineup.name], cases.with_members(members))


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


def _batches(cases: Cases) -> Iterator[Cases]:
    return (cases[start : start + _BATCH] for start in range(0, len(cases), _BATCH))
