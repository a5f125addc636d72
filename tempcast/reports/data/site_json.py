"""A site's latest forecast as one JSON document, in UTC and °C, for dashboards and home automation."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np

from tempcast.core.clock import iso, iso_instant
from tempcast.core.forecast import QUANTILE_NAMES, STALE_AFTER
from tempcast.core.site import Site
from tempcast.core.summary import Issued, Peak
from tempcast.reports.verdict import OPEN_METEO

_GUIDANCE_CREDIT = f"Fetched guidance is weather data by Open-Meteo.com, CC BY 4.0: {OPEN_METEO}"


def render_json(latest: Issued) -> str:
    site, forecast, summary = latest.site, latest.forecast, latest.summary
    peaks = [_peak(peak, site) for peak in summary.peaks]
    ahead = forecast.ahead[0]
    hours = (values[0, ahead].tolist() for values in (forecast.valid, forecast.t2m, forecast.quantiles))
    document = {
        "site": site.name,
        "latitude": site.latitude,
        "longitude": site.longitude,
        "zone": site.zone,
        "model": forecast.run.model,
        "status": forecast.status[0],
        "issued": iso(forecast.issued[0]),
        "made_at": iso_instant(latest.made_at),
        "stale_at": iso_instant(latest.made_at + STALE_AFTER),
        **{f"next_{kind}": next((peak for peak in peaks if peak["kind"] == kind), None) for kind in ("low", "high")},
        "extremes": peaks,
        "hourly": [
            {"valid": iso(valid), "t2m": t2m, **dict(zip(QUANTILE_NAMES, quantiles, strict=True))}
            for valid, t2m, quantiles in zip(*hours, strict=True)
        ],
        "degree_days": [asdict(day) for day in summary.degree_days],
        "notes": summary.notes,
        "source": site.origin and asdict(site.origin),
        "guidance_credit": _GUIDANCE_CREDIT if np.isfinite(forecast.references["nwp"]).any() else None,
    }
    return json.dumps(document, allow_nan=False) + "\n"


def _peak(peak: Peak, site: Site) -> dict[str, Any]:
    fields = {name: round(value, 3) if isinstance(value, float) else value for name, value in asdict(peak).items()}
    times = {name: iso(getattr(peak, name)) for name in ("start", "end", "hour", "onset")}
    return fields | times | {"alert": site.thresholds.is_alarming(peak.chance)}
