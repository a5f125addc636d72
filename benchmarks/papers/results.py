"""The scores of one site, beside the published ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.papers import daily, hourly
from benchmarks.papers.estimates import Estimate, ExtremeErrors, extreme_errors, mean_of, share_positive
from benchmarks.papers.hourly import HORIZONS
from benchmarks.papers.runs import DAILY, Run
from tempcast.core.arrays import Floats
from tempcast.core.periods import PERIODS

SCHEMES = {"bilstm": (1.41, 1.18), "bilstm-feature": (1.36, 1.11), "bilstm-kv": (1.23, 1.04), "dual": (1.24, 0.92)}
COMPARED = {
    "dual": ((1.24, 0.90), (1.17, 0.80), (1.19, 0.92), (1.37, 1.08)),
    "bilstm-kalman": ((1.46, 1.35), (1.18, 0.97), (1.28, 1.07), (1.18, 0.98)),
    "td-lstm": ((1.11, 0.99), (0.89, 0.74), (0.95, 0.79), (0.88, 0.70)),
}
DAILY_MSE, DAILY_RMSE = 1.98, 0.81
MODELS = (*(SCHEMES | COMPARED), "persistence")


@dataclass(frozen=True)
class Scores:
    rmse: Estimate
    mae: Estimate
    too_warm: Estimate  # the share of hours
    rmse_by_seed: Floats
    extremes: Mapping[str, ExtremeErrors]  # by kind


@dataclass(frozen=True)
class Results:
    site: str
    hourly: Mapping[tuple[str, int], Scores]  # by model and horizon
    daily_mse: Mapping[str, Estimate]  # by model

    def over_horizons(self, model: str, score: str) -> Estimate:
        """The mean of the four, which is how the study's table of schemes gives dual."""
        mean: Estimate = np.mean([getattr(self.hourly[model, horizon], score) for horizon in HORIZONS], axis=0)
        return mean

    def extreme_errors(self, model: str, kind: str, view: str) -> Floats:
        """Of all horizons together."""
        return np.dstack([getattr(self.hourly[model, horizon].extremes[kind], view) for horizon in HORIZONS])


def results_of(site: str, seeds: Sequence[int], cache: Path) -> Results:
    scores = {
        (model, horizon): _score(site, _forecasts(site, model, horizon, seeds, cache))
        for model in MODELS
        for horizon in HORIZONS
    }
    days = daily.days_of(site)
    means = days.values[:, 0]
    forecasts = {
        DAILY: np.stack([Run(site, DAILY, 1, seed).load(cache).arrays["forecast"] for seed in seeds]),
        "persistence": means[None, days.test - 1],
    }
    squares = {model: (forecast - means[days.test])[..., None] ** 2 for model, forecast in forecasts.items()}
    return Results(site, scores, {model: mean_of(values, days.test // 7) for model, values in squares.items()})


def _forecasts(site: str, model: str, horizon: int, seeds: Sequence[int], cache: Path) -> Floats:
    """(seeds, issues, leads)"""
    if model == "persistence":
        return hourly.persistence(site, horizon)[None]
    states = (Run(site, model.removesuffix("-kalman"), horizon, seed).load(cache) for seed in seeds)
    return np.stack([hourly.forecast(site, model, horizon, state) for state in states])


def _score(site: str, forecasts: Floats) -> Scores:
    observed, offset = hourly.observed(site, forecasts.shape[2]), hourly.record_of(site).site.solar_offset
    errors = forecasts - observed
    return Scores(
        np.sqrt(mean_of(errors**2)),
        mean_of(np.abs(errors)),
        share_positive(errors),
        np.sqrt(np.nanmean(errors**2, axis=(1, 2))),
        {kind: extreme_errors(forecasts, observed, period, offset) for kind, period in PERIODS.items()},
    )
