import pytest

from tempcast import TempcastError
from tempcast.testing import check_model, checks


@pytest.fixture(autouse=True)
def faulty(install):
    install("tests.plugin.faulty")


def test_a_sound_model_passes():
    check_model("level", {"offset": 1})


@pytest.mark.parametrize(
    ("name", "check", "message"),
    [
        ("peeking", checks.check_no_leak, "backtest saw the future"),
        ("forgetful", checks.check_save_and_load, "the state misses"),
        ("fragile", checks.check_finite, "finite value"),
        ("short", checks.check_shapes, "every case and lead"),
        ("diverging", checks.check_finite, "diverged"),
    ],
)
def test_each_fault_is_caught(name, check, message):
    with pytest.raises((AssertionError, TempcastError), match=message):
        check(name)
