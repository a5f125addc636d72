"""`auto`: a blend of its members, with weights for each lead from their held-out errors.

In a case where a member is less sure than usual, as with stale readings or late guidance, its weight shrinks.
"""

import numpy as np

from tempcast.core.arrays import Floats, Mask, faded_into, known_mean
from tempcast.core.clock import DAY
from tempcast.core.prediction import NORMAL, WITHOUT_GUIDANCE
from tempcast.plugin import Cases, Needs, Prediction, Split, State
lazy from tempcast_statistical.options import AutoOptions

_CLAIM_DAYS, _REDUNDANCY_DAYS = 5, 100  # how many days of data the two assumptions in _covariance are worth
_MOST_CORRELATION = 0.9
_LEAST_WEIGHT = 0.01  # so that a member can take over when the others are unsure
_SURPRISING = 2  # spreads from the guidance, at which a member has half its weight
_USUAL_ERROR = 2.5  # °C, for a member that gives no spread


class Auto:
    Options = "tempcast_statistical.options:AutoOptions"

    def __init__(self, options: AutoOptions | None = None) -> None:
        members = tuple(dict.fromkeys(("guided", "local", *(options.members if options else ()))))
        self.needs = Needs(guidance=True, members=members, folds=3, starts_from_guidance=True)

    def fit(self, data: Split, start: State | None) -> State:
        if len(data.train.cases.members) == 1:
            return State()
        train = data.train[~np.isnan(data.train.cases.past("t2m", 1)[:, 0])]
        cases, names = train.cases, list(train.cases.members)
        means, spreads, usable = _members(cases, names)
        errors = means - train.outcomes[:, :, None]
        usual = known_mean(np.where(usable, spreads, np.nan), axis=0)
        usual = np.where(np.isnan(usual), _USUAL_ERROR, usual)
        # Index 0 is for hours without guidance, and 1 for hours with it.
        covariances = [_covariance(errors, cases, usual, kept) for kept in (usable[:, :, 1], usable[:, :, 0])]
        weights = [np.pad(_best_weights(covariances[0][:, 1:, 1:]), ((0, 0), (1, 0))), _best_weights(covariances[1])]
        arrays = {"weights": np.stack(weights), "covariance": np.stack(covariances), "usual": usual}
        return State(arrays, {"members": names, "guided": bool(usable[:, :, 0].any())})

    def predict(self, state: State, cases: Cases) -> Prediction:
        guided = cases.members["guided"]
        if len(cases.members) == 1:  # the history is too short for any other
            return guided
        names = state.facts["members"]
        means, spreads, usable = _members(cases, names)
        doubt, situation = spreads / state.arrays["usual"], (usable[:, :, 0].astype(int), cases.leads - 1)
        weights = state.arrays["weights"][situation] / np.maximum(doubt, 1) ** 2
        # After a day without readings, history has nothing to add to guidance.
        weights[usable[:, :, 0] & np.isnan(cases.past_mean("t2m", DAY - 1))[:, None], 1:] = 0
        # History cannot see a front coming. A member that is far from the guidance, for its spread, has missed one.
        surprise = usable[:, :, :1] * np.abs(means - means[:, :, :1]) / spreads
        weights /= 1 + (surprise / _SURPRISING) ** 4
        weights /= weights.sum(axis=2, keepdims=True)
        exposure = weights * doubt
        spread = np.sqrt(np.einsum("clm,clmn,cln->cl", exposure, state.arrays["covariance"][situation], exposure))

        regime = np.asarray(guided.regime)
        if not state.facts["guided"]:  # then having none is what is normal here
            regime = np.where(regime == WITHOUT_GUIDANCE, NORMAL, "with new guidance")
        shares = zip(names, weights.mean(axis=(0, 1)), strict=True)
        used = ", ".join(f"{name} {share:.0%}" for name, share in shares if share >= 0.005)
        summary = f"Blended from {used}." if "," in used else f"Made by {used.split()[0]} alone."
        # Where the guidance ends, history takes over from where the guidance left off.
        blend, unguided = (weights * means).sum(axis=2), ~usable[:, :, 0]
        mean = faded_into(np.where(unguided, np.nan, blend), np.where(unguided, blend, means[:, :, 1]), DAY)
        return Prediction(mean.astype(blend.dtype), spread, regime, notes=(summary, *guided.notes))


def _covariance(errors: Floats, cases: Cases, usual: Floats, kept: Mask) -> Floats:
    """Of the members' errors at and near each lead, (leads, members, members).

    Until the data says otherwise, a member errs as much as it claims to, and adds nothing to a better one.
    """
    known = kept & ~np.isnan(errors.sum(axis=2))
    relative = np.where(known[:, :, None], errors / usual, 0)
    nearby = np.abs(cases.leads[:, None] - cases.leads) <= cases.leads[:, None] // 4
    counts = (nearby @ known.sum(axis=0))[:, None, None]
    measured = np.tensordot(nearby, np.einsum("clm,cln->lmn", relative, relative), 1) / np.maximum(counts, 1)
    days = len(np.unique(cases.issued[known.any(axis=1)] // DAY)) * (counts > 0)

    identity = np.eye(errors.shape[2])
    variance = (days * measured.diagonal(axis1=1, axis2=2)[:, None] + _CLAIM_DAYS) / (days + _CLAIM_DAYS)
    own = np.sqrt(measured.diagonal(axis1=1, axis2=2)[:, None] + 1e-9)
    sizes = np.sqrt(variance) * usual[:, None, :]
    # With this correlation, the best blend of two members is the better one alone.
    redundant = np.maximum(np.minimum(np.minimum(sizes / sizes.mT, sizes.mT / sizes), _MOST_CORRELATION), identity)
    correlation = (days * measured / (own * own.mT) + _REDUNDANCY_DAYS * redundant) / (days + _REDUNDANCY_DAYS)
    return np.asarray(correlation * sizes * sizes.mT, np.float32)


def _best_weights(covariance: Floats) -> Floats:
    """The weights of least error variance for each lead, kept positive."""
    weights = np.linalg.inv(covariance).sum(axis=2)
    positive: Floats = np.maximum(weights / weights.sum(axis=1, keepdims=True), _LEAST_WEIGHT)
    return positive


def _members(cases: Cases, names: list[str]) -> tuple[Floats, Floats, Mask]:
    """Means, spreads and where they count, each (cases, leads, members). `guided` is first."""
    members = [cases.members[name] for name in names]
    means = np.stack([member.mean for member in members], axis=-1)
    usual = _USUAL_ERROR * np.sqrt(1 - np.exp(-cases.leads / 12)) * np.ones_like(means[:, :, 0])
    spreads = np.stack([usual if member.spread is None else member.spread for member in members], axis=-1)
    usable = np.ones(means.shape, bool)
    usable[:, :, 0] = ~np.isnan(cases.guidance().mean)
    return means, np.maximum(spreads, 0.01), usable
