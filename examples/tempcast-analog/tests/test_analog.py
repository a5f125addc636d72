import pytest

from tempcast.testing import CHECKS


@pytest.mark.parametrize("check", CHECKS)
def test_analog(check):
    check("analog")
