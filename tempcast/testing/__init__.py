"""Checks that a plugin author runs on an installed model.

    @pytest.mark.parametrize("check", tempcast.testing.CHECKS)
    def test_my_model(check):
        check("my-model")

Each takes the model's name and, optionally, its options, and raises AssertionError with what went wrong.
"""

from tempcast.testing.checks import CHECKS, check_model

__all__ = ["CHECKS", "check_model"]
