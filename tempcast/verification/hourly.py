"""Pairing hourly curves with what happened, and with each other."""

import numpy as np

from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.clock import HOUR
from tempcast.core.forecast import Forecasts

_USUAL = 0.9  # what a tenth of the forecasts attain sets the standard, so that one odd forecast does not
_FULL_ENOUGH = 0.75


def comparable_leads(scored: Mask, due: Mask) -> Mask:
    """The scored hours, (issues, leads), on which leads can be compared.

    A forecast that is short, not yet over or half lost in an outage would put some leads in other weather than the
    rest, so it is left out whole. Scattered gaps favour no lead, and only lower the counts.
    """
    if not scored.any():
        return scored
    leads = np.arange(1, scored.shape[1] + 1)
    reach = (due * leads).max(axis=1)
    depth = _usual(reach[scored.any(axis=1)])
    kept: Mask = scored & (leads <= depth) & (reach >= depth)[:, None]
    counts = kept.sum(axis=1)
    return kept & (counts >= _FULL_ENOUGH * _usual(counts[counts > 0]))[:, None] if kept.any() else kept


def rival_curves(forecasts: Forecasts, rival: Forecasts) -> Floats:
    """What another run said for the same cases, in the shape of `forecasts.t2m`; NaN where it said nothing.

    A case is a valid hour and an issue hour. Live models start from different hours when readings are late, so two
    live forecasts that were made in the same hour share their cases too.
    """
    rows = _positions(forecasts.issued, rival.issued)
    if forecasts.run.kind == "live":
        rows = np.where(rows < 0, _positions(forecasts.made_at // HOUR, rival.made_at // HOUR), rows)
    curves = np.pad(np.where(rival.ahead, rival.t2m, np.nan), ((0, 1), (1, 1)), constant_values=np.nan)
    leads = forecasts.valid - rival.issued[rows, None]
    aligned: Floats = curves[rows[:, None], leads.clip(0, curves.shape[1] - 1)]
    return aligned


def _usual(values: Ints) -> int:
    return int(np.sort(values)[int(_USUAL * len(values))])


def _positions(wanted: Ints, among: Ints) -> Ints:
    """Where each value last occurs, or -1."""
    order = np.argsort(among, kind="stable")
    found = order[np.searchsorted(among[order], wanted, side="right") - 1]
    return np.where(among[found] == wanted, found, -1)
