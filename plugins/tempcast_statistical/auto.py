"""`auto`: the blend of its members that has the least expected error, for each case and lead.

Held-out forecasts show how far each member's spread can be trusted and how alike the members' errors are. Together
with the spreads for the case in hand, that gives the weights, so stale readings or late guidance shift them unaided.
"""

from typing import Any

import numpy as np
from pydantic import field_validator

from tempcast.core.arrays import Floats, Mask
from tempcast.core.clock import DAY
from tempcast.core.prediction import NORMAL, WITHOUT_GUIDANCE
from tempcast.plugin import Cases, Needs, Options, Prediction, Split, State

_NEIGHBOURS = 2  # leads either side that share their errors
_PRIOR_DAYS = 10
_PRIOR_CORRELATION = 0.5
_USUAL_ERROR = 2.5  # °C, for a member that gives no spread
_RULED_OUT = 1e3  # times a member's spread where it has nothing to go on


class AutoOptions(Options):
    members: tuple[str, ...] = ()  # further models to blend, as in --set members=dual,td-lstm

    @field_validator("members", mode="before")
    @classmethod
    def _split(cls, value: Any) -> Any:
        return value.replace(",", " ").lower().split() if isinstance(value, str) else value


class Auto:
    Options = AutoOptions

    def __init__(self, options: AutoOptions) -> None:
        members = tuple(dict.fromkeys(("guided", "local", *options.members)))
        self.needs = Needs(guidance=True, members=members, folds=3)

    def fit(self, data: Split, start: State | None) -> State:
        cases = data.train.cases
        names = list(cases.members)
        means, spreads, usable = _members(cases, names)
        scores = (means - data.train.outcomes[:, :, None]) / spreads
        known = (usable & ~np.isnan(scores)).astype(np.float32)
        scores = np.where(known > 0, scores, 0)
        nearby = np.abs(cases.leads[:, None] - cases.leads) <= _NEIGHBOURS
        products, counts = (np.tensordot(nearby, np.einsum("clm,cln->lmn", part, part), 1) for part in (scores, known))
        prior = _PRIOR_CORRELATION + (1 - _PRIOR_CORRELATION) * np.eye(len(names))
        cases_a_day = len(cases) / len(np.unique(cases.issued // DAY))
        prior_weight = _PRIOR_DAYS * cases_a_day * nearby.sum(axis=1)[:, None, None]
        covariance = (products + prior_weight * prior) / (counts + prior_weight)
        # Members may have been seen over different periods, which can leave the matrix short of positive definite.
        strengths, axes = np.linalg.eigh(covariance)
        covariance = axes * np.maximum(strengths, 0.02)[:, None, :] @ axes.transpose(0, 2, 1)
        return State({"covariance": covariance}, {"members": names, "guided": bool(usable[:, :, 0].any())})

    def predict(self, state: State, cases: Cases) -> Prediction:
        names, covariance = state.facts["members"], state.arrays["covariance"]
        means, spreads, usable = _members(cases, names)
        precision = 1 / np.where(usable, spreads, _RULED_OUT * spreads)
        best = precision * np.einsum("lmn,cln->clm", np.linalg.inv(covariance), precision)
        weights = np.maximum(best, 0) * usable + 1e-9 * usable
        weights /= weights.sum(axis=2, keepdims=True)
        spread = np.sqrt(np.einsum("clm,lmn,cln->cl", weights * spreads, covariance, weights * spreads))

        guided = cases.members["guided"]
        regime = np.asarray(guided.regime)
        if not state.facts["guided"]:  # then having none is what is normal here
            regime = np.where(regime == WITHOUT_GUIDANCE, NORMAL, "with new guidance")
        shares = zip(names, weights.mean(axis=(0, 1)), strict=True)
        used = ", ".join(f"{name} {share:.0%}" for name, share in shares if share >= 0.005)
        summary = f"Blended from {used}." if "," in used else f"Made by {used.split()[0]} alone."
        return Prediction((weights * means).sum(axis=2), spread, regime, notes=(summary, *guided.notes))


def _members(cases: Cases, names: list[str]) -> tuple[Floats, Floats, Mask]:
    """Means, spreads and where they count, each (cases, leads, members). `guided` is first."""
    members = [cases.members[name] for name in names]
    means = np.stack([member.mean for member in members], axis=-1)
    usual = _USUAL_ERROR * np.sqrt(1 - np.exp(-cases.leads / 12)) * np.ones_like(means[:, :, 0])
    spreads = np.stack([usual if member.spread is None else member.spread for member in members], axis=-1)
    usable = np.ones(means.shape, bool)
    usable[:, :, 0] = ~np.isnan(cases.guidance().mean)
    return means, np.maximum(spreads, 0.01), usable
