"""Forecasts built by hand, for tests of their verification."""

from statistics import NormalDist

import numpy as np

from tempcast.core.forecast import EXTREME, LEVELS, REFERENCES, Forecasts, Run
from tempcast.core.history import History
from tempcast.core.periods import PERIODS
from tempcast.core.site import Origin, Site
from tempcast.store import forecasts, history, sites
from tempcast.verification.entry import Entry
from tempcast.verification.sheet import Scoring
from tempcast.verification.tally import Stretch
from tempcast.verification.truth import Truth
from tests.data import hour

START = hour("2024-01-04")  # a Thursday, when the bootstrap's weeks begin
SITE = Site("orchard", 50, 0, origin=Origin("thermometer", "a logger"))
NORMAL_QUANTILES = np.array([NormalDist().inv_cdf(level / 100) for level in LEVELS])


def series(temperatures, start=START, provisional=False):
    return History.of(start + np.arange(len(temperatures)), {"t2m": np.asarray(temperatures, float)}, provisional)


def daily_cycle(days, mean=10):
    """Coldest (mean - 5) at 03:00 and warmest (mean + 5) at 15:00."""
    return (mean - 5 * np.cos((np.arange(24 * days) - 3) * np.pi / 12)).round(2)


def valid_hours(issued, hours=48):
    return np.asarray(issued)[:, None] + np.arange(1, hours + 1)


def made_up(issued, t2m, model="auto", kind="backtest", spread=1.0, site=SITE, label="", **references):
    """Forecasts with normal quantiles about these curves. Their lows and highs are those of the curves."""
    issued, t2m = np.asarray(issued), np.asarray(t2m, float).round(2)
    offsets = (spread * NORMAL_QUANTILES).round(2)
    extremes = []
    for at, curve in zip(issued.tolist(), t2m, strict=True):
        for period in PERIODS.values():
            for start in period.starts(at + 1, at + np.isfinite(curve).sum() - period.length + 1, site.solar_offset):
                part = curve[start - at - 1 :][: period.length]
                peak = int((period.sign * part).argmax())
                limit = site.thresholds.frost if period.kind == "low" else site.thresholds.heat
                chance = np.clip(NormalDist(0, spread).cdf(period.sign * (part[peak] - limit)), 0.01, 0.99)
                when = (at, period.kind, start, start + period.length - 1)
                extremes.append((*when, part[peak], *part[peak] + offsets, start + peak, limit, chance, start, 0))
    return Forecasts(
        Run(model, kind, label=label),
        issued,
        made_at=issued * 3600,
        version=np.zeros_like(issued),
        regime=np.full(len(issued), "normal"),
        t2m=t2m,
        quantiles=t2m[:, :, None] + offsets,
        references={name: references.get(name, np.full_like(t2m, np.nan)) for name in REFERENCES},
        extremes=np.sort(np.array(extremes, EXTREME), order=["issued", "start"]),
    )


def off_by(error, truth, issued, hours=48, **options):
    return made_up(issued, truth.t2m_at(valid_hours(issued, hours)) + error, **options)


def sheet_of(run, truth, others=(), provisional=False, site=SITE, by=None, stretch=None):
    part, stretch = Truth(truth, site.clock, provisional), stretch or Stretch(run.issued[0], run.issued[-1])
    depth = int(np.quantile(np.isfinite(run.t2m).sum(axis=1), 0.25, method="lower"))
    own, *rest = (Entry(each, np.ones(len(each), bool), part, depth, truth.end) for each in (run, *others))
    return Scoring(own, rest, stretch, stretch, site.thresholds.alert_chance, by).sheet()


def card_of(run, truth, *others, **options):
    sheet = sheet_of(run, truth, *others, **options)
    return sheet and sheet.card


def store(workspace, truth, *runs, site=SITE):
    site = sites.save(workspace.db, site)
    history.save(workspace.db, site, truth)
    for run in runs:
        forecasts.replace_backtest(workspace.db, site, run.run, [run])
    return site
