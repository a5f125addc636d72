import re

import pytest

from tempcast.core.crops import STAGES, find_crop, find_stage
from tempcast.core.errors import UsageError
from tempcast.core.periods import LOW


def test_every_stage_is_found_however_its_words_are_joined():
    for crop, stages in STAGES.items():
        for name, stage in stages.items():
            for joint in (" ", "-", "_", "  ", ""):
                typed_crop, typed_stage = (re.sub(r"\W", joint, each).upper() for each in (crop, name))
                assert find_stage(find_crop(typed_crop), typed_stage) == stage


@pytest.mark.parametrize(
    ("crop", "stage", "fahrenheit"),
    [
        ("Apples", '1/2" green', (23, 15)),
        ("apple trees", "½-inch green", (23, 15)),
        ("apple", "0.5 in. green", (23, 15)),
        (" peaches ", "swollen bud", (18, 1)),
        ("peach", "red calyx", (23, 9)),
        ("Cherry, sweet", "1st blossom", (28, 25)),
        ("cherries", "green tips", (25, 14)),
        ("pears", "petal fall", (28, 24)),
        ("plums", "green tip", (20, 7)),
        ("apricots", "in shuck", (27, 24)),
    ],
)
def test_a_growers_own_spelling_finds_the_published_temperatures(crop, stage, fahrenheit):
    found = find_stage(find_crop(crop), stage)
    assert (found.kill_10 * 1.8 + 32, found.kill_90 * 1.8 + 32) == pytest.approx(fahrenheit, abs=1e-5)


@pytest.mark.parametrize(
    ("crop", "stage"), [("tart cherry", "full bloom"), ("apple", "bloom"), ("apple", "pink"), ("pear", "calyx red")]
)
def test_nothing_is_guessed(crop, stage):
    with pytest.raises(UsageError, match="Choose from"):
        find_stage(find_crop(crop), stage)


def test_a_reading_of_exactly_the_critical_temperature_has_reached_it():
    for stage in STAGES["apple"].values():
        exact = (round(stage.kill_10 * 1.8 + 32) - 32) / 1.8
        assert LOW.is_past(exact, stage.kill_10) and LOW.is_past(round(exact, 2), stage.kill_10)
        assert not LOW.is_past(exact + 0.05, stage.kill_10)
