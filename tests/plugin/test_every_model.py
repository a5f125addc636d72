import pytest

from tempcast.plugin.registry import build_model, installed
from tempcast.testing import check_model


@pytest.mark.parametrize("name", sorted(installed().models))
def test_a_registered_model_is_sound_and_cannot_see_the_future(name):
    options = getattr(build_model(name), "Options", None)
    check_model(name, {"epochs": 1} if "epochs" in getattr(options, "model_fields", ()) else {})
