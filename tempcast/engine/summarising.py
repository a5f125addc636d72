"""Working out what a person is told with a single forecast."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tempcast.core.arrays import Floats, known_mean
from tempcast.core.cases import Cases
from tempcast.core.clock import DAY, Hour, to_datetime
from tempcast.core.ensemble import Ensemble
from tempcast.core.guidance import Outlook
from tempcast.core.periods import LOW, PERIODS, Period
from tempcast.core.record import Record
from tempcast.core.site import Site, Thresholds
from tempcast.core.summary import DegreeDays, Odds, Peak, Summary
from tempcast.core.version import Trained
from tempcast.engine.lineup import Lineup
from tempcast.engine.predicting import RECENT, Draft, Forecaster

_NAMES = {"d2m": "dew point", "sp": "pressure", "u10": "wind", "v10": "wind", "tp": "rain"}
_NOTABLE_DISAGREEMENT = 5  # °C


def summarise(
    forecaster: Forecaster, record: Record, draft: Draft, now: Hour, hours: int, below: Sequence[float] = ()
) -> Summary:
    """Of a single forecast's `hours` after `now`. `below` replaces the site's frost threshold."""
    [(_, ensemble)], prediction, site = draft.ensembles, draft.prediction, record.site
    frosts = [replace(site.thresholds, frost=frost) for frost in below or [site.thresholds.frost]]
    outlook = draft.cases.guidance(np.arange(1, ensemble.mean.shape[1] + 1))
    peaks = [
        _peak(ensemble, outlook, period, start, now, frosts if period is LOW else [site.thresholds])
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
    )


def _peak(
    ensemble: Ensemble, outlook: Outlook, period: Period, start: Hour, now: Hour, thresholds: Sequence[Thresholds]
) -> Peak:
    """Of what is left of a day or night after `now`. The first threshold is the main one."""
    issued = int(ensemble.issued[0])
    leads = slice(max(start - 1, now) - issued, start - 1 + period.length - issued)
    main, *others = (ensemble.extremes(period, leads, each)[0] for each in thresholds)
    lead = main["hour"] - issued - 1
    return Peak(
        **_fields(main, Peak),
        whole=start > now,
        wind=_mean(outlook.wind[0, lead]),
        d2m=_mean(outlook.d2m[0, lead]),
        others=tuple(Odds(**_fields(other, Odds)) for other in others),
    )


def _fields(extreme: np.void, wanted: type) -> dict[str, Any]:
    fields = {name: extreme[name].item() for name in extreme.dtype.names or () if name in wanted.__annotations__}
    return fields | {"onset": fields["onset"] if extreme["onset"] <= extreme["end"] else None}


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
    if abs(miss := case.disagreement[0]) > _NOTABLE_DISAGREEMENT:
        side = "warmer" if miss > 0 else "colder"
        yield f"The newest reading is much {side} than the guidance expected. Both are used, and the range is wider."
    if np.isnan(case.past("t2m", RECENT)).all():
        earlier = record.truth.until(issued).observed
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
