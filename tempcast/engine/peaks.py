"""A single forecast's highs and lows, and for a night what protecting a crop depends on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tempcast.core.arrays import Floats, known_mean
from tempcast.core.clock import Hour
from tempcast.core.ensemble import Ensemble
from tempcast.core.periods import LOW, Period
from tempcast.core.site import Thresholds
from tempcast.core.summary import Odds, Peak

_MORNING = 6  # hours from the end of a night to the warmest of the day, in which a frost may still lift


@dataclass(frozen=True)
class Weather:
    """The ensemble of one case, and curves over the same leads that are NaN where unknown."""

    ensemble: Ensemble
    wind: Floats
    d2m: Floats
    wet_bulb: Floats

    def peak(self, period: Period, start: Hour, now: Hour, thresholds: Sequence[Thresholds]) -> Peak:
        """Of what is left of a day or night after `now`. The first threshold is the main one."""
        leads = slice(self._lead(max(start, now + 1)), self._lead(start + period.length))
        main, *others = (self.ensemble.extremes(period, leads, each)[0] for each in thresholds)
        peak = Peak(
            **_fields(main, Peak),
            whole=start > now,
            wind=_rounded(self.wind[self._lead(main["hour"])]),
            d2m=_rounded(self.d2m[self._lead(main["hour"])]),
            others=tuple(Odds(**_fields(other, Odds)) for other in others),
        )
        return self._with_protection(peak, leads, thresholds[0]) if period is LOW else peak

    def _with_protection(self, low: Peak, night: slice, thresholds: Thresholds) -> Peak:
        morning = slice(night.start, min(night.stop + _MORNING, len(self.wind)))
        last = int(self.ensemble.issued[0]) + morning.stop
        colder_half = self.ensemble.mean[0, night].argsort()[: LOW.length // 2]
        safe = max(int(self.ensemble.safe_from(morning, thresholds)[0]), (low.onset or 0) + 1)
        low = replace(
            low,
            mean_wind=_rounded(known_mean(self.wind[night][colder_half])),
            safe_from=safe if safe <= last else None,
            safe_sought_until=last,
        )
        if np.isnan(self.wet_bulb[morning]).any():
            return low
        # The wet bulb misses by about as much as the air does, and at the same times, so it borrows the air's paths.
        wetted = replace(self.ensemble, mean=self.wet_bulb[None])
        wet = _fields(wetted.extremes(LOW, night, thresholds)[0], Peak)
        safe = max(safe, int(wetted.safe_from(morning, thresholds)[0]), (wet["onset"] or 0) + 1)
        return replace(
            low,
            wet_bulb=wet["t2m"],
            wet_bulb_chance=wet["chance"],
            wet_bulb_onset=wet["onset"],
            wet_bulb_safe_from=safe if safe <= last else None,
        )

    def _lead(self, hour: Hour) -> int:
        """0 is the first."""
        return int(hour - self.ensemble.issued[0] - 1)


def _fields(extreme: np.void, wanted: type) -> dict[str, Any]:
    fields = {name: extreme[name].item() for name in extreme.dtype.names or () if name in wanted.__annotations__}
    return fields | {"onset": fields["onset"] if extreme["onset"] <= extreme["end"] else None}


def _rounded(value: Floats) -> float | None:
    return None if np.isnan(value) else round(float(value), 1)
