"""A site's latest forecast as one JSON document, in UTC and °C, for dashboards and home automation."""

import json
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from tempcast.core.clock import HOUR, Instant, iso, iso_instant
from tempcast.core.crops import Stage
from tempcast.core.forecast import EXTRAS, QUANTILE_NAMES
from tempcast.core.periods import HIGH, LOW
from tempcast.core.situation import Prospect, Situation
from tempcast.core.summary import Odds, Peak
from tempcast.reports.phrases import period_name

_SAFE_TIMES = ("safe_from", "wet_bulb_safe_from")
_OF_MAIN_THRESHOLD = ("wet_bulb_chance", "wet_bulb_onset", *_SAFE_TIMES)
_PEAK_FIELDS = [name for name in Peak.__annotations__ if name not in ("others", "safe_sought_until")]

PEAK_TIMES = ("start", "end", "hour", "onset", "past_since", "wet_bulb_onset", *_SAFE_TIMES)
PEAK_COLUMNS = [*_PEAK_FIELDS, "windiness", "name", "past_since", "alert"]


def render_json(situation: Situation) -> str:
    """The situation must have a forecast."""
    assert situation.issued and situation.stale_at
    latest = situation.issued

    def fields(prospect: Prospect | None) -> dict[str, Any] | None:
        return peak_fields(prospect, situation) if prospect else None

    site, forecast, summary = latest.site, latest.forecast, latest.summary
    ahead = forecast.ahead[0]
    curves = np.dstack([forecast.t2m, forecast.quantiles, *(forecast.extras[name] for name in EXTRAS)])[0, ahead]
    hours = zip(forecast.valid[0, ahead], np.where(np.isnan(curves), np.array(None), curves).tolist(), strict=True)
    is_guided = np.isfinite(forecast.references["nwp"]).any()
    document = {
        "site": site.name,
        "latitude": site.latitude,
        "longitude": site.longitude,
        "zone": site.zone,
        "model": forecast.run.model,
        "status": forecast.status[0],
        "issued": iso(forecast.issued[0]),
        "made_at": iso_instant(latest.made_at),
        "stale_at": iso_instant(situation.stale_at),
        "stale": situation.is_stale,
        "reading": _reading(situation, latest.made_at),
        "doubtful": list(situation.doubts),
        "next_low": fields(situation.find(LOW)),
        "next_high": fields(situation.find(HIGH)),
        "this_morning": fields(situation.find(LOW, -1)),
        "extremes": list(map(fields, situation.shown)),
        "hourly": [
            {"valid": iso(valid), **dict(zip(("t2m", *QUANTILE_NAMES, *EXTRAS), values, strict=True))}
            for valid, values in hours
        ],
        "humidity": summary.humidity,
        "crop": site.buds and _crop(site.buds),
        "degree_days": [asdict(day) for day in summary.degree_days],
        "notes": summary.notes,
        "source": site.origin and asdict(site.origin),
        "guidance_credit": "; ".join(situation.credits) if is_guided and situation.credits else None,
    }
    return json.dumps(document, allow_nan=False) + "\n"


def peak_fields(prospect: Prospect, situation: Situation, odds: Odds | None = None) -> dict[str, Any]:
    """A low or high with its times as text. With `odds`, for that threshold instead of the main one."""
    assert prospect.peak
    peak = replace(prospect.peak, **asdict(odds)) if odds else prospect.peak
    onset = (odds.onset and odds.onset * HOUR) if odds else prospect.onset
    since = None if odds else prospect.past_since
    wet_onset, values = prospect.wet_bulb_onset, ((name, getattr(peak, name)) for name in _PEAK_FIELDS)
    fields = {name: round(value, 3) if isinstance(value, float) else value for name, value in values}
    return fields | {
        **{name: iso(hour) if (hour := getattr(peak, name)) and prospect.at_risk else None for name in _SAFE_TIMES},
        "wet_bulb_onset": wet_onset and iso_instant(wet_onset),
        **dict.fromkeys(_OF_MAIN_THRESHOLD if odds else ()),
        "windiness": peak.windiness,
        **{name: iso(getattr(peak, name)) for name in ("start", "end", "hour")},
        "onset": onset and iso_instant(onset),
        "others": [{"threshold": round(each.threshold, 3), "chance": round(each.chance, 3)} for each in peak.others],
        "name": period_name(prospect, situation),
        "position": prospect.position,
        "at_risk": prospect.at_risk,
        "past_since": since and iso_instant(since),
        "alert": prospect.watched and situation.site.thresholds.is_alarming(peak.chance),
    }


def _crop(buds: Stage) -> dict[str, Any]:
    return {"name": buds.crop, "stage": buds.name, "kill_10": round(buds.kill_10, 3), "kill_90": round(buds.kill_90, 3)}


def _reading(situation: Situation, made_at: Instant) -> dict[str, Any] | None:
    if not (newest := situation.newest):
        return None
    about = {"age_minutes": max(0, made_at - newest.at) // 60, "trusted": newest.trusted, "silent": situation.is_silent}
    return {"time": iso_instant(newest.at), "t2m": round(newest.t2m, 2), **about}
