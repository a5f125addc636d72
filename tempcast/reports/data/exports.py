"""The history, forecasts, extremes and scenarios tables, in UTC and °C."""

import numpy as np
import pandas as pd

from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import HOUR
from tempcast.core.forecast import EXTRAS, QUANTILE_NAMES, Forecasts
from tempcast.core.history import VARIABLES, History
from tempcast.core.site import Site


def history_frame(truth: History) -> pd.DataFrame:
    frame = pd.DataFrame(truth.values.round(4), columns=list(VARIABLES))
    frame.insert(0, "time", _times(truth.hours * HOUR))
    return frame.assign(provisional=truth.provisional)


def forecasts_frame(site: Site, part: Forecasts, truth: History) -> pd.DataFrame:
    rows, leads = np.nonzero(part.ahead)
    hourly = {
        "lead": leads + 1,
        "valid": _times(part.valid[rows, leads] * HOUR),
        "t2m": part.t2m[rows, leads],
        **dict(zip(QUANTILE_NAMES, part.quantiles[rows, leads].T, strict=True)),
    }
    extras = {name: part.extras[name][rows, leads] for name in EXTRAS}
    observed = truth.t2m_at(part.valid[rows, leads]).round(4)
    return _with_issue_columns(site, part, rows, hourly, {}).assign(**extras, observed=observed)


def scenarios_frame(site: Site, forecast: Forecasts, members: Floats) -> pd.DataFrame:
    """`members` is (members, leads), of a single forecast."""
    member, lead = np.nonzero(np.broadcast_to(forecast.ahead, members.shape))
    return pd.DataFrame(
        {
            "site": site.name,
            "model": forecast.run.model,
            "issued": _times(forecast.issued * HOUR)[0],
            "member": member + 1,
            "lead": lead + 1,
            "valid": _times(forecast.valid[0, lead] * HOUR),
            "t2m": members[member, lead].round(2),
        }
    )


def extremes_frame(site: Site, part: Forecasts) -> pd.DataFrame:
    found = part.extremes
    columns = {
        "kind": found["kind"],
        **{name: _times(found[name] * HOUR) for name in ("start", "end")},
        **{name: found[name] for name in ("t2m", *QUANTILE_NAMES)},
    }
    odds = {
        **{name: found[name] for name in ("threshold", "chance", "hours_beyond")},
        "hour": _times(found["hour"] * HOUR),
        "onset": _times(found["onset"] * HOUR).where(found["onset"] <= found["end"]),
    }
    return _with_issue_columns(site, part, np.searchsorted(part.issued, found["issued"]), columns, odds)


def _with_issue_columns(
    site: Site, part: Forecasts, rows: Ints, columns: dict[str, object], trailing: dict[str, object]
) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "site": site.name,
            "model": part.run.model,
            "issued": _times(part.issued[rows] * HOUR),
            **columns,
            "made_at": _times(part.made_at[rows]),
            "status": pd.array(part.status, "str")[rows],
            **trailing,
            "regime": pd.array(part.regime, "str")[rows],
            "version": part.version[rows],
            "label": part.run.label,
            "options": part.run.options,
        }
    )


def _times(instants: Ints) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(instants.astype("datetime64[s]"), tz="UTC")
