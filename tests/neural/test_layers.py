from math import atanh, log

import pytest
import torch

from tempcast_neural.attention import FeatureAttention, KeyValueAttention, TimeAttention
from tempcast_neural.bilstm import BilstmNetwork
from tempcast_neural.cnn_lstm import CnnLstmNetwork
from tempcast_neural.network import Shape
from tempcast_neural.td_lstm import TdLstmNetwork


def given(layer, **values):
    layer.load_state_dict({name.replace("_", "."): torch.tensor(value) for name, value in values.items()})
    return layer


def flat(tensor):
    return pytest.approx(tensor.flatten().tolist(), abs=1e-6)


def test_feature_attention_starts_from_the_importances():
    # xW = (4 × 0.75, 4 × 0.25) = (3, 1), and e³ / (e³ + e) = 0.880797
    result, weights = FeatureAttention([0.75, 0.25])(torch.tensor([[[4.0, 4.0]]]))
    assert flat(weights) == [0.880797, 0.119203]
    assert flat(result) == [3.523188, 0.476812]


def test_feature_attention_multiplies_by_w_from_the_right_and_treats_each_hour_alone():
    layer = given(FeatureAttention([0.5, 0.5]), weight=[[0, log(2)], [0, 0]], bias=[0, log(3)])
    # The scores are (0, ln 6) for x = (1, 7), and (0, ln 3) for x = (0, 8).
    result, _ = layer(torch.tensor([[[1.0, 7.0], [0.0, 8.0]]]))
    assert flat(result) == [1 / 7, 6, 0, 6]


def test_key_value_attention_follows_its_equations():
    layer = given(
        KeyValueAttention(2),
        key_weight=[[2 * atanh(0.5), 0], [0, 0]],
        key_bias=[-atanh(0.5), 0],
        score_weight=[[log(3), 5]],
        value_weight=[[2.0, 0], [1, 4]],
        value_bias=[10.0, 0],
    )
    # Keys (0.5, 0) and (-0.5, 0) score ln 3 apart. The values are (12, 1) and (10, 4).
    context, weights = layer(torch.tensor([[[1.0, 0.0], [0.0, 1.0]]]))
    assert flat(weights) == [0.75, 0.25]
    assert flat(context) == [11.5, 1.75]


def test_time_attention_follows_its_equation():
    layer = given(TimeAttention(2), score_weight=[[atanh(log(2)), 0]], score_bias=[0.0])
    context, weights = layer(torch.tensor([[[1.0, 3.0], [0.0, 6.0]]]))
    assert flat(weights) == [2 / 3, 1 / 3]
    assert flat(context) == [2 / 3, 4]


def test_td_lstm_fuses_each_hour_with_the_same_hour_of_the_seven_days_before():
    fused = TdLstmNetwork(Shape(1, 1, 48)).fuse(torch.arange(192.0).reshape(1, 192, 1))
    # Half of hour 168 + h, and half of the mean of hours h, 24 + h, ..., 144 + h.
    assert fused.flatten().tolist() == pytest.approx([(168 + 72) / 2 + hour for hour in range(24)])


def test_the_networks_have_the_published_sizes():
    def size(network):
        return sum(parameter.numel() for parameter in network.parameters())

    def bilstm(inputs, units):
        return 2 * 4 * units * (inputs + units + 2)

    shape = Shape(6, 6, 48, importance=(1 / 6,) * 6)
    plain = bilstm(6, 32) + 2 * bilstm(64, 32) + 65 * 48
    assert size(BilstmNetwork(shape, over_features=False, over_time=False)) == plain
    assert size(BilstmNetwork(shape, over_features=True, over_time=True)) == plain + 7 * 6 + 2 * 65 * 64 + 64
    convolutions = (6 * 2 + 1) * 256 + (256 * 2 + 1) * 128
    assert size(CnnLstmNetwork(shape)) == convolutions + bilstm(128, 100) + bilstm(200, 100) + 201 + 201 * 48
