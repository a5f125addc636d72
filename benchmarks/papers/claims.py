"""The published claims, each as a measure and the bound that it must be on one side of."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from benchmarks.papers.estimates import Estimate, interval, mean_of
from benchmarks.papers.results import COMPARED, DAILY_MSE, DAILY_RMSE, SCHEMES, Results
from benchmarks.papers.runs import DAILY

_NEAR = 1.25  # times a published error still counts as reaching it
_NEARLY_2 = 1.5  # °C
_RARELY = 25  # %
_WARM_MODELS = ("td-lstm", "bilstm-kalman")


@dataclass(frozen=True)
class Claim:
    says: str
    measure: str
    estimate: Callable[[Results], Estimate]
    bound: float
    above: bool = False

    @property
    def test(self) -> str:
        return f"{self.measure} {'>' if self.above else '<'} {self.bound:.3g}"

    def verdict(self, results: Results) -> str:
        low, high = interval(self.estimate(results))
        return "not settled" if low <= self.bound <= high else "holds" if (low > self.bound) == self.above else "fails"

    def evidence(self, results: Results) -> str:
        estimate = self.estimate(results)
        low, high = interval(estimate)
        return f"{self.verdict(results)}: {estimate[0]:.2f} ({low:.2f} to {high:.2f})"


def claims() -> Iterator[Claim]:
    yield from _on_accuracy()
    yield from _on_warmth()
    for name, figure, power in (("RMSE", DAILY_RMSE, 0.5), ("MSE", DAILY_MSE, 1)):
        yield Claim(f"`{DAILY}` has a daily {name} of {figure}", name, partial(_daily, power), _NEAR * figure)


def _on_accuracy() -> Iterator[Claim]:
    for model, published in COMPARED.items():
        rmse = float(np.mean(published, axis=0)[0])
        yield Claim(f"`{model}` has an RMSE of {rmse:.2f} °C", "RMSE", partial(_rmse, model), _NEAR * rmse)
    for model, published in COMPARED.items():
        growth = published[-1][0] / published[0][0]
        says = f"From 12 to 48 h, the RMSE of `{model}` {'falls' if growth < 1 else f'rises only {growth - 1:.0%}'}"
        yield Claim(says, "ratio", partial(_growth, model), max(1, growth))
    rivals = [
        *((model, "bilstm", "rmse") for model in SCHEMES if model != "bilstm"),
        ("dual", "bilstm-feature", "mae"),
        ("dual", "bilstm-kv", "mae"),
        ("dual", "bilstm-kalman", "mae"),
        ("td-lstm", "dual", "rmse"),
    ]
    for better, worse, score in rivals:
        yield Claim(
            f"`{better}` beats `{worse}`", f"{score.upper()} difference", partial(_gap, better, worse, score), 0
        )


def _on_warmth() -> Iterator[Claim]:
    for model in _WARM_MODELS:
        yield Claim(f"Over half of `{model}`'s forecasts are too warm", "% of hours", partial(_warm, model), 50, True)
        yield Claim(
            f"`{model}` is nearly 2 °C too warm at peaks",
            "bias of highs",
            partial(_bias, model, "high"),
            _NEARLY_2,
            True,
        )
        yield Claim(f"`{model}` is too warm at valleys", "bias of lows", partial(_bias, model, "low"), 0, True)
    says = "`dual` rarely overestimates in the first 24 h"
    yield Claim(says, "% of hours", lambda results: 100 * results.hourly["dual", 24].too_warm, _RARELY)


def _rmse(model: str, results: Results) -> Estimate:
    return results.over_horizons(model, "rmse")


def _growth(model: str, results: Results) -> Estimate:
    return results.hourly[model, 48].rmse / results.hourly[model, 12].rmse


def _gap(model: str, other: str, score: str, results: Results) -> Estimate:
    return results.over_horizons(model, score) - results.over_horizons(other, score)


def _warm(model: str, results: Results) -> Estimate:
    return 100 * results.over_horizons(model, "too_warm")


def _bias(model: str, kind: str, results: Results) -> Estimate:
    return mean_of(results.extreme_errors(model, kind, "curve"))


def _daily(power: float, results: Results) -> Estimate:
    return results.daily_mse[DAILY] ** power
