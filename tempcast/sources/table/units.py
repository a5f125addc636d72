"""Units as tables spell them, and their conversion to ours."""

import re
from dataclasses import dataclass

from tempcast.core.arrays import Floats
from tempcast.sources.table.text import fold

KINDS = {
    "t2m": "temperature",
    "d2m": "temperature",
    "humidity": "share",
    "sp": "pressure",
    "u10": "speed",
    "v10": "speed",
    "wind": "speed",
    "direction": "angle",
    "tp": "depth",
    "cloud": "share",
}

# The name, the kind, and the spellings without spaces. The first of each kind is ours.
UNITS = (
    ("degC", "temperature", r"(a?[°o]|deg(rees?)?|grad(en|os)?)?(c|cel[sc]ius|centigrade)"),
    ("degF", "temperature", r"(a?[°o]|deg(rees?)?|grad(en|os)?)?(f|fahrenheit)"),
    ("K", "temperature", r"(°|deg(rees?)?)?(k|kelvin)"),
    ("percent", "share", r"%(rh|rf|hr)?|rh%|percent|pct|procenten"),
    ("hPa", "pressure", r"hpa|mb|mbar|millibars?|hectopascals?"),
    ("Pa", "pressure", r"pa|pascals?"),
    ("kPa", "pressure", r"kpa"),
    ("inHg", "pressure", r"in(ch(es)?)?(of)?(hg|mercury)"),
    ("mmHg", "pressure", r"mmhg|torr"),
    ("m/s", "speed", r"m/s(ec)?|ms|mps|ms(\*\*|\^)?-1|met(er|re)s(/|per)second"),
    ("km/h", "speed", r"km/?hr?|kph|kmph"),
    ("mph", "speed", r"mp/?h|mi/h|miles(/|per)hour"),
    ("knot", "speed", r"kn|kts?|knots?"),
    ("degree", "angle", r"a?°|deg(rees?)?|gr|grad(en|os)?"),
    ("mm", "depth", r"(mm|millimet(er|re)s?|l/m2)(?P<hourly>/h(r|our)?)?"),
    ("inch", "depth", r"(in|inch(es)?)(?P<hourly>/h(r|our)?)?"),
    ("cm", "depth", r"cm"),
    ("m", "depth", r"m"),
)

# How many of our units each other one makes. Temperatures also have a zero of their own.
_FACTORS = {
    "degF": 5 / 9, "Pa": 0.01, "kPa": 10, "inHg": 33.8638864, "mmHg": 1.33322387,
    "km/h": 1 / 3.6, "mph": 0.44704, "knot": 1852 / 3600, "inch": 25.4, "cm": 10, "m": 1000,
}  # fmt: skip
_ZEROS = {"degF": 32, "K": 273.15}

_SCALED = re.compile(r"(?:in(?=\d))?(0[.,]0?1|1/10|tenths?(?:of)?|10s?)?\*?(.+)")
_SCALES = {"": 1, "10": 10, "10s": 10, "0.01": 0.01, "0,01": 0.01}  # every other spelling is a tenth


@dataclass(frozen=True)
class Unit:
    name: str
    kind: str
    scale: float = 1
    hourly: bool = False  # rain for each hour, however often it is read

    def __str__(self) -> str:
        symbol = self.name.replace("deg", "°") if self.kind == "temperature" else self.name.replace("percent", "%")
        return symbol if self.scale == 1 else f"{self.scale:g} {symbol}"

    @property
    def spelling(self) -> str:
        """As --unit takes it."""
        return self.name if self.scale == 1 else f"{self.scale:g}{self.name}"

    def measures(self, role: str) -> bool:
        return self.kind == KINDS[role]

    def to_ours(self, values: Floats) -> Floats:
        return (values * self.scale - _ZEROS.get(self.name, 0)) * _FACTORS.get(self.name, 1)


def parse_unit(text: str, role: str | None = None) -> Unit | None:
    """The unit that is all of this text, such as °F, Deg C, 10s deg or in 0.1 mm."""
    spelled = re.sub(r"[\s_]|\.(?!\d)", "", fold(text))
    if role == "sp" and spelled == "in":
        spelled = "inhg"
    if scaled := _SCALED.fullmatch(spelled):
        for name, kind, spellings in UNITS:
            if match := re.fullmatch(spellings, scaled[2]):
                return Unit(name, kind, _SCALES.get(scaled[1] or "", 0.1), bool(match.groupdict().get("hourly")))
    return None
