"""Working out what a person is told with a single forecast."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from tempcast.core.arrays import Floats, known_mean
from tempcast.core.cases import Cases
from tempcast.core.clock import DAY, Hour, to_datetime
from tempcast.core.ensemble import Ensemble
from tempcast.core.periods import PERIODS
from tempcast.core.record import Record
from tempcast.core.site import Site
from tempcast.core.summary import DegreeDays, Peak, Summary
from tempcast.core.version import Trained
from tempcast.engine.lineup import Lineup
from tempcast.engine.predicting import RECENT, Draft, Forecaster

_NAMES = {"d2m": "dew point", "sp": "pressure", "u10": "wind", "v10": "wind", "tp": "rain"}
_FEWEST_HOURS_LEFT = 2
_AFTERNOON_HOURS = 4  # with fewer hours of the day left, its high is past


def summarise(forecaster: Forecaster, record: Record, draft: Draft, hours: int, now: Hour) -> Summary:
    """Of a single forecast's first `hours` leads. `now` is the last hour that is not shown."""
    [(_, ensemble)], prediction = draft.ensembles, draft.prediction
    end = int(ensemble.issued[0]) + hours
    return Summary(
        tuple(sorted(_peaks(ensemble, record.site, draft.cases, now, end), key=lambda peak: peak.end)),
        tuple(_degree_days(ensemble, record.site, now, end)),
        (*prediction.notes, *_notes(forecaster.trained, forecaster.lineup, record, draft.cases)),
        forecaster.trained.version.rmse,
        {name: values[0].ravel().astype(float).round(5).tolist() for name, values in prediction.explanation.items()},
    )


def _peaks(ensemble: Ensemble, site: Site, case: Cases, now: Hour, end: Hour) -> Iterator[Peak]:
    issued, outlook = int(case.issued[0]), case.guidance()
    for period in PERIODS.values():
        fewest = _AFTERNOON_HOURS if period.sign > 0 else _FEWEST_HOURS_LEFT
        for start in period.starts(now + 1 + fewest - period.length, end - period.length + 1, site.solar_offset):
            leads = slice(max(start - 1, now) - issued, start - 1 + period.length - issued)
            [found] = ensemble.extremes(period, leads, site.thresholds)
            fields = {name: found[name].item() for name in Peak.__annotations__.keys() & set(found.dtype.names or ())}
            lead = fields["hour"] - issued - 1
            yield Peak(**fields, whole=start > now, wind=_mean(outlook.wind[0, lead]), d2m=_mean(outlook.d2m[0, lead]))


def _mean(of_models: Floats) -> float | None:
    mean = float(known_mean(of_models))
    return None if np.isnan(mean) else round(mean, 1)


def _degree_days(ensemble: Ensemble, site: Site, now: Hour, end: Hour) -> Iterator[DegreeDays]:
    """For the calendar days that lie wholly ahead."""
    issued, zone = int(ensemble.issued[0]), site.clock
    leads_of = defaultdict(list)
    for hour in range(now, end + 2):
        leads_of[to_datetime(hour, zone).date()].append(hour - issued - 1)
    for date, leads in list(leads_of.items())[1:-1]:
        sums = ensemble.degree_days(slice(leads[0], leads[-1] + 1), site.thresholds)
        yield DegreeDays(date.isoformat(), *(round(float(total[0]), 2) for total in sums))


def _notes(trained: Trained, lineup: Lineup, record: Record, case: Cases) -> Iterator[str]:
    issued = int(case.issued[0])
    if np.isnan(case.past("t2m", RECENT)).all():
        earlier = record.truth.until(issued).observed
        since = f"for {issued - earlier[-1]} hours" if len(earlier) else "for weeks"
        yield f"There has been no reading {since}, so the range is wider."
    elif lineup.name not in (*lineup.references, "nwp"):
        lost = {_NAMES[name] for name in trained.errors.facts["variables"][1:] if np.isnan(case.past(name, DAY)).all()}
        if lost:
            yield f"The last day has no {' and no '.join(sorted(lost))}, which the model was trained with."
    if not lineup.guided and np.isfinite(case.guidance().mean).any():
        yield f"{lineup.name} uses history alone and cannot see a front coming. --model auto also uses the guidance."
