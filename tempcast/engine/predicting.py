"""From a trained version to forecasts. Backtests and live forecasts both come through here, and nothing is stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np

from tempcast.core.arrays import Floats, Ints
from tempcast.core.cases import Cases, cut
from tempcast.core.clock import HOUR, Instant
from tempcast.core.ensemble import Ensemble
from tempcast.core.errors import TempcastError
from tempcast.core.forecast import EXTREME, LEVELS, Forecasts, Run
from tempcast.core.prediction import NORMAL, WITHOUT_READINGS, Prediction, join
from tempcast.core.record import Record
from tempcast.core.site import Site
from tempcast.core.uncertainty import ensembles
from tempcast.core.version import State, Trained
from tempcast.engine.humidity import WINDOW, Humidity, forecast_humidity
from tempcast.engine.lineup import Lineup

RECENT = 6  # hours without a reading, beyond the cutter's own filling, that make any forecast a fallback
_USUAL_DISAGREEMENT = 3  # °C
_BATCH = 2000


@dataclass(frozen=True)
class Draft:
    """Forecasts for a batch of cases, from which everything that is stored or shown is read."""

    cases: Cases
    version: int
    prediction: Prediction
    ensembles: Sequence[tuple[Ints, Ensemble]]  # each with the rows of the cases that it stands for
    references: Mapping[str, Floats]
    humidity: Humidity

    def continued_by(self, later: Self) -> Self:
        """Add the hours by which another draft of the same cases reaches further. It may be issued later."""
        shared = self.prediction.mean.shape[1] - int(later.cases.issued[0] - self.cases.issued[0])

        def joined(early: Floats, late: Floats) -> Floats:
            return np.hstack([early, late[:, shared:]])

        groups = []
        for (rows, early), (later_rows, late) in product(self.ensembles, later.ensembles):
            both, here, there = np.intersect1d(rows, later_rows, assume_unique=True, return_indices=True)
            if len(both):
                groups.append((both, early[here].continued_by(late[there])))
        return replace(
            self,
            prediction=replace(self.prediction, mean=joined(self.prediction.mean, later.prediction.mean), spread=None),
            ensembles=groups,
            references={name: joined(curve, later.references[name]) for name, curve in self.references.items()},
            humidity=replace(
                self.humidity,
                d2m=joined(self.humidity.d2m, later.humidity.d2m),
                wet_bulb=joined(self.humidity.wet_bulb, later.humidity.wet_bulb),
            ),
        )

    def forecasts(self, site: Site, run: Run, hours: int, made_at: Instant) -> Forecasts:
        """The first `hours` leads, with their quantiles, highs and lows."""
        count = len(self.cases)
        quantiles = np.empty((count, hours, len(LEVELS)), np.float32)
        chance_below = np.empty((count, hours))
        found = [np.empty(0, EXTREME)]
        for rows, ensemble in self.ensembles:
            quantiles[rows] = ensemble.quantiles()[:, :hours]
            chance_below[rows] = ensemble.chance_below(site.thresholds.frost)[:, :hours]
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
            {
                "d2m": self.humidity.d2m[:, :hours],
                "wet_bulb": self.humidity.wet_bulb[:, :hours],
                "chance_below": chance_below,
            },
        )


@dataclass(frozen=True)
class Forecaster:
    """A trained version together with its models."""

    trained: Trained
    lineup: Lineup

    @classmethod
    def of(cls, trained: Trained) -> Self:
        return cls(trained, Lineup.of(trained.version.model, trained.version.options))

    def draft(self, record: Record, issued: Ints, hours: int, known_by: Instant | None = None) -> Draft:
        """Forecast at each issue hour. Guidance counts up to `known_by` if given, else up to that hour.

        The draft reaches `hours` past `known_by`. Its first two days are the same however far that is.
        """
        draft, trained = self._draft(self.trained, record, issued, known_by), self.trained
        now = issued if known_by is None else np.full(len(issued), known_by // HOUR)
        if now[0] > issued[0]:
            # It starts from an old reading, so its last hours come from a second forecast that starts now.
            draft = draft.continued_by(self._draft(trained, record, now, known_by))
        if trained.extension and hours > trained.version.horizon:
            draft = draft.continued_by(self._draft(trained.extension, record, now, known_by))
        return draft

    def _draft(self, trained: Trained, record: Record, issued: Ints, known_by: Instant | None) -> Draft:
        lineup = self.lineup
        with_week = cut(record, issued, trained.version.horizon, max(lineup.window, WINDOW), known_by)
        cases = replace(with_week, window=lineup.window)
        prediction = _widened(predict(lineup, trained.states, cases), cases)
        references = {
            # A version that has seen no readings has no yardsticks from history.
            name: predict_one(lineup, name, trained.states[name], cases).mean
            if name in trained.states
            else np.full(cases.valid.shape, np.nan)
            for name in lineup.references
        }
        # The model `nwp` fills in where guidance is missing. As a yardstick, raw guidance must keep its gaps.
        references["nwp"] = np.concatenate([batch.guidance().mean for batch in cases.batches(_BATCH)])
        groups = list(ensembles(trained.errors, issued, prediction))
        moist = _humidity(with_week, prediction.mean, record.site)
        return Draft(cases, trained.version.id, prediction, groups, references, moist)


def forecast_from(
    trained: Trained, record: Record, issued: Ints, run: Run, hours: int | None = None, made_at: Instant = 0
) -> Forecasts:
    """Replay the forecasts of these issue hours, each from what was known then."""
    hours = hours or trained.horizon
    return Forecaster.of(trained).draft(record, issued, hours).forecasts(record.site, run, hours, made_at)


def predict(lineup: Lineup, states: Mapping[str, State], cases: Cases) -> Prediction:
    """The forecast of the lineup's own model, which is given its members' forecasts first."""
    members = {name: predict_one(lineup, name, states[name], cases) for name in lineup.members if name in states}
    return predict_one(lineup, lineup.name, states[lineup.name], cases.with_members(members))


def _widened(prediction: Prediction, cases: Cases) -> Prediction:
    """When the newest reading and the guidance disagree, either may be wrong, so the next hours are less sure."""
    excess = np.clip(np.abs(cases.disagreement) - _USUAL_DISAGREEMENT, 0, 10)
    widening = (1 + 0.3 * excess[:, None] * np.exp(-cases.leads / 12)).astype(np.float32)
    return replace(prediction, spread=widening if prediction.spread is None else widening * prediction.spread)


def predict_one(lineup: Lineup, name: str, state: State, cases: Cases) -> Prediction:
    """One model's forecast, in batches of bounded size, checked, and with a regime for every case."""
    prediction = join([lineup.models[name].predict(state, batch) for batch in cases.batches(_BATCH)])
    for values in (prediction.mean, prediction.spread):
        if values is not None and not (values.shape == cases.valid.shape and np.isfinite(values).all()):
            raise TempcastError(
                f"{name} did not give a finite value for every case and lead, so nothing was stored. "
                "Check its options, or report this to its author."
            )
    regime = np.full(len(cases), NORMAL) if prediction.regime is None else prediction.regime
    unread = np.isnan(cases.past("t2m", RECENT)).all(axis=1)
    return replace(prediction, regime=np.where(unread & (regime == NORMAL), WITHOUT_READINGS, regime))


def _humidity(cases: Cases, t2m: Floats, site: Site) -> Humidity:
    batches = (slice(start, start + _BATCH) for start in range(0, len(cases), _BATCH))
    parts = [vars(forecast_humidity(cases[rows], t2m[rows], site.elevation)).values() for rows in batches]
    return Humidity(*map(np.concatenate, zip(*parts, strict=True)))
