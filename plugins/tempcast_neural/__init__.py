"""The neural models of the two papers. Registering them does not import torch."""

from collections.abc import Callable

from tempcast.plugin import ModelSpec, hookimpl

_MODELS = (
    ("dual", "BiLSTM with attention over features and over time", "bilstm:Dual"),
    ("bilstm", "Three BiLSTM layers, without attention", "bilstm:Bilstm"),
    ("bilstm-feature", "BiLSTM with attention over features", "bilstm:BilstmFeature"),
    ("bilstm-kv", "BiLSTM with key-value attention over time", "bilstm:BilstmKv"),
    ("bilstm-kalman", "BiLSTM whose recent bias a Kalman filter removes", "kalman:BilstmKalman"),
    ("td-lstm", "LSTM on the last day fused with the same hours of the week before", "td_lstm:TdLstm"),
    ("cnn-lstm-attention", "Convolutions, BiLSTMs and attention over three days", "cnn_lstm:CnnLstmAttention"),
)


@hookimpl
def register_models(register: Callable[[ModelSpec], None]) -> None:
    for name, summary, target in _MODELS:
        register(ModelSpec(name, summary, f"{__name__}.{target}", libraries=("torch", "sklearn")))
