"""BiLSTM-Kalman. The dual-attention study names it without detail, so this is our reading."""

from dataclasses import replace

import numpy as np

from tempcast.core.arrays import Floats, known_mean
from tempcast.core.clock import DAY
from tempcast.plugin import Cases, Needs, Prediction, Split, State
from tempcast_neural.bilstm import Bilstm

_DAYS = 14
_REACH = _DAYS * DAY
_LEAST_NOISE = 0.01  # °C²
# The tuned forecast already follows the last month's level, so most of what the filter finds in it is noise.
_TRUST = {"paper": 1.0, "tuned": 0.25}


class BilstmKalman(Bilstm):
    @property
    def needs(self) -> Needs:
        needs = super().needs
        return replace(needs, window=needs.window + _REACH)

    def fit(self, data: Split, start: State | None) -> State:
        return super().fit(without_last_fortnight(data), start)

    def predict(self, state: State, cases: Cases) -> Prediction:
        prediction = super().predict(state, cases)
        bias = track_bias(self._recent_errors(state, cases))
        return replace(prediction, mean=prediction.mean - _TRUST[self.options.recipe] * bias)

    def _recent_errors(self, state: State, cases: Cases) -> Floats:
        """Replay the forecasts from the same hour of earlier days: (days, cases, leads), NaN where not yet known."""
        starts = np.arange(0, _REACH, DAY)  # positions in the window of the replayed issue hours, oldest first
        window = np.pad(cases.past("t2m", _REACH + 1), ((0, 0), (0, cases.horizon)), constant_values=np.nan)
        observed = window[:, starts[:, None] + cases.leads]

        rows, days = np.nonzero(~np.isnan(window[:, starts]))
        forecasts = np.full(observed.shape, np.nan, np.float32)
        if len(rows):
            earlier, positions = cases[rows].earlier(_REACH - starts[days])
            forecasts[rows, days] = super().predict(state, earlier).mean[positions]
        return (forecasts - observed).swapaxes(0, 1)


def track_bias(errors: Floats) -> Floats:
    """The newest estimate of a bias that walks at random, from errors in time order along the first axis.

    With n errors, drift variance Q and noise variance R, a step between errors has variance 2R + Q, and the errors
    themselves R + Q (n + 1) / 6. Those two give Q and R. A missing error is skipped; with none, the bias is 0.
    """
    count = (~np.isnan(errors)).sum(axis=0, dtype=errors.dtype)
    mean = np.nan_to_num(known_mean(errors, axis=0))
    variance = np.nansum((errors - mean) ** 2, axis=0) / np.maximum(count - 1, 1)
    half_step = known_mean(np.diff(errors, axis=0) ** 2, axis=0) / 2
    drift = np.fmax(6 * (variance - half_step) / np.maximum(count - 2, 1), 0)
    noise = np.maximum(variance - drift * (count + 1) / 6, _LEAST_NOISE)

    bias, doubt = np.zeros_like(mean), mean**2
    for error in errors:
        doubt = doubt + drift
        gain = np.where(np.isnan(error) | (count < 3), 0, doubt / (doubt + noise))
        bias, doubt = bias + gain * np.nan_to_num(error - bias), (1 - gain) * doubt
    return bias


def without_last_fortnight(data: Split) -> Split:
    """The filter would learn nothing from errors on hours that the network was trained on."""
    if not len(cases := data.train.cases):
        return data
    last = data.validation.cases.issued.max(initial=cases.issued.max())
    newest = max(last - _REACH - cases.horizon, np.median(cases.issued))  # a short history keeps half of its cases
    return replace(data, train=data.train[cases.issued <= newest])
