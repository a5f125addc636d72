"""The temperatures that kill fruit buds, by crop and stage.

They are from Washington State University's extension bulletins, as tabulated by Michigan State University Extension
and Penn State Extension.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from tempcast.core.errors import UsageError

CREDIT = (
    "Critical temperatures are from Washington State University's extension bulletins, as tabulated by Michigan State "
    "University Extension and Penn State Extension. They are averages for 30 minutes: the cultivar and the weather "
    "before shift them, and a bud can be colder than the air."
)

# The °F at which 10% and 90% of the buds die, in the order of the season.
_FAHRENHEIT = {
    "apple": {
        "silver tip": (15, 2),
        "green tip": (18, 10),
        "half-inch green": (23, 15),
        "tight cluster": (27, 21),
        "first pink": (28, 24),
        "full pink": (28, 25),
        "first bloom": (28, 25),
        "full bloom": (28, 25),
        "post bloom": (28, 25),
    },
    "apricot": {
        "tips separate": (20, 0),
        "calyx red": (22, 9),
        "first white": (24, 14),
        "first bloom": (25, 19),
        "full bloom": (27, 22),
        "in the shuck": (27, 24),
        "green fruit": (28, 25),
    },
    "peach": {
        "first swelling": (18, 1),
        "calyx green": (21, 5),
        "calyx red": (23, 9),
        "first pink": (25, 15),
        "first bloom": (26, 21),
        "full bloom": (27, 24),
        "post bloom": (28, 25),
    },
    "pear": {
        "scales separating": (15, 0),
        "buds exposed": (20, 6),
        "tight cluster": (24, 15),
        "first white": (25, 19),
        "full white": (26, 22),
        "first bloom": (27, 23),
        "full bloom": (28, 24),
        "post bloom": (28, 24),
    },
    "plum": {
        "first swelling": (14, 0),
        "side white": (17, 3),
        "tip green": (20, 7),
        "tight cluster": (24, 16),
        "first white": (26, 22),
        "first bloom": (27, 23),
        "full bloom": (28, 23),
        "post bloom": (28, 23),
    },
    "sweet cherry": {
        "first swelling": (17, 5),
        "side green": (22, 9),
        "green tip": (25, 14),
        "tight cluster": (26, 17),
        "open cluster": (27, 21),
        "first white": (27, 24),
        "first bloom": (28, 25),
        "full bloom": (28, 25),
        "post bloom": (28, 25),
    },
}

# Other ways to write the same thing, and words that make no difference.
_SPELLINGS = {
    r"\b(1\W?2|0?[.,]5)\s*(inch|in\b|\W)*": "half inch ",
    r"\b1st\b": "first",
    r"blossom|flower": "bloom",
    r"petal\W*fall": "post bloom",
    r"swollen\W*bud|bud\W*swell": "first swell",
    r"ies\b": "y",
    r"\b(in|the|trees?|stage)\b|sweet|^inthe": "",
    r"ing\b|[es]": "",  # so that plurals and "swelling" need no rules of their own
}


@dataclass(frozen=True)
class Stage:
    crop: str
    name: str
    kill_10: float  # °C at which a tenth of the buds die
    kill_90: float


STAGES = {
    crop: {name: Stage(crop, name, *(round((each - 32) / 1.8, 6) for each in kills)) for name, kills in stages.items()}
    for crop, stages in _FAHRENHEIT.items()
}


def find_crop(typed: str) -> str:
    if crop := _match(typed, STAGES):
        return crop
    raise UsageError(
        f"There are no critical temperatures for {typed!r}. Choose from: {', '.join(STAGES)}. "
        "For another crop, set its threshold with --frost."
    )


def find_stage(crop: str, typed: str | None) -> Stage:
    if name := _match(typed or "", STAGES[crop]):
        return STAGES[crop][name]
    trouble = f"{typed!r} is not a stage of {crop}." if typed else f"Say which stage the {crop} is at, with --stage."
    raise UsageError(f"{trouble} Choose from: {', '.join(STAGES[crop])}.")


def _match(typed: str, names: Iterable[str]) -> str | None:
    return next((name for name in names if _forms(name) & _forms(typed)), None)


def _forms(name: str) -> set[str]:
    """What is left without case, endings and spaces, with the words as they came and in a fixed order."""
    text = unicodedata.normalize("NFKC", name[:100]).casefold().replace("_", " ")
    for pattern, plain in _SPELLINGS.items():
        text = re.sub(pattern, plain, text)
    words = re.findall(r"\w+", text)
    return {"".join(words), "".join(sorted(words))}
