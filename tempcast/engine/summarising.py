"""Working out what a person is told with a single forecast."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from tempcast.core.arrays import known_mean
from tempcast.core.cases import Cases
from tempcast.core.clock import DAY, Hour, to_datetime
from tempcast.core.ensemble import Ensemble, quantiles_of
from tempcast.core.forecast import LEVELS
from tempcast.core.periods import LOW, PERIODS
from tempcast.core.record import Record
from tempcast.core.site import Site
from tempcast.core.summary import Basis, DegreeDays, Summary
from tempcast.core.version import Trained
from tempcast.engine.lineup import Lineup
from tempcast.engine.peaks import Weather
from tempcast.engine.predicting import RECENT, Draft, Forecaster
from tempcast.learning.consensus import current

_NAMES = {"d2m": "dew point", "sp": "pressure", "u10": "wind", "v10": "wind", "tp": "rain"}
_NOTABLE_DISAGREEMENT = 5  # °C


def summarise(
    forecaster: Forecaster, record: Record, draft: Draft, now: Hour, hours: int, below: Sequence[float] = ()
) -> Summary:
    """Of a single forecast's `hours` after `now`. `below` replaces the site's frost threshold."""
    [(_, ensemble)], prediction, site = draft.ensembles, draft.prediction, record.site
    frosts = [replace(site.thresholds, frost=frost) for frost in below or site.frost_thresholds]
    outlook = current(draft.cases.guidance(np.arange(1, ensemble.mean.shape[1] + 1)))
    weather = Weather(ensemble, known_mean(outlook.wind[0], axis=1), draft.humidity.d2m[0], draft.humidity.wet_bulb[0])
    peaks = [
        weather.peak(period, start, now, frosts if period is LOW else [site.thresholds])
        for period in PERIODS.values()
        for start in period.starts(now + 2 - period.length, now + hours + 1 - period.length, site.solar_offset)
    ]
    notes = _notes(forecaster.trained, forecaster.lineup, record, draft.cases)
    return Summary(
        tuple(sorted(peaks, key=lambda peak: peak.end)),
        tuple(_degree_days(ensemble, site, now, now + hours)),
        (*record.told_doubts(now).values(), *prediction.notes, *notes),
        forecaster.trained.version.rmse,
        {name: values[0].ravel().astype(float).round(5).tolist() for name, values in prediction.explanation.items()},
        Basis(basis) if (basis := draft.humidity.basis[0]) else None,
    )


def _degree_days(ensemble: Ensemble, site: Site, now: Hour, end: Hour) -> Iterator[DegreeDays]:
    """For the calendar days that lie wholly ahead."""
    issued, zone = int(ensemble.issued[0]), site.clock
    leads_of = defaultdict(list)
    for hour in range(now, end + 2):
        leads_of[to_datetime(hour, zone).date()].append(hour - issued - 1)
    for date, leads in list(leads_of.items())[1:-1]:
        sums = ensemble.degree_days(slice(leads[0], leads[-1] + 1), site.thresholds)[:, 0].astype(float)
        ranges = quantiles_of(sums)[:, [LEVELS.index(10), LEVELS.index(90)]]
        yield DegreeDays(date.isoformat(), *np.append(sums.mean(axis=1), ranges).round(2).tolist())


def _notes(trained: Trained, lineup: Lineup, record: Record, case: Cases) -> Iterator[str]:
    issued = int(case.issued[0])
    if abs(miss := case.disagreement[0]) > _NOTABLE_DISAGREEMENT:
        side = "warmer" if miss > 0 else "colder"
        yield f"The newest reading is much {side} than the guidance expected. Both are used, and the range is wider."
    if np.isnan(case.past("t2m", RECENT)).all():
        earlier = record.truth.until(issued).observed
        if len(earlier) or trained.version.rmse is not None:  # a new site's notes say that it has no readings yet
            since = f"for {issued - earlier[-1]} hours" if len(earlier) else "for weeks"
            yield f"There has been no reading {since}, so the range is wider."
    elif lineup.name not in (*lineup.references, "nwp"):
        lost = {_NAMES[name] for name in trained.errors.facts["variables"][1:] if np.isnan(case.past(name, DAY)).all()}
        if lost:
            yield f"The last day has no {' and no '.join(sorted(lost))}, which the model was trained with."
    if lineup.absent:
        yield (
            f"{lineup.name} runs without {' and '.join(lineup.absent)}, which this install lacks. "
            f"To drop it for good, run `tempcast train --model {lineup.name}`."
        )
    if not lineup.guided and np.isfinite(case.guidance().mean).any():
        yield f"{lineup.name} uses history alone and cannot see a front coming. --model auto also uses the guidance."
