"""The unit in which a person reads and types temperatures. Everything else is °C."""

import math
import re
from enum import StrEnum

from tempcast.core.arrays import Floats
from tempcast.core.errors import UsageError


class Unit(StrEnum):
    C = "C"
    F = "F"

    @property
    def symbol(self) -> str:
        return f"°{self.value}"

    def temperature[T: (float, Floats)](self, celsius: T) -> T:
        return celsius * 1.8 + 32 if self is Unit.F else celsius

    def difference[T: (float, Floats)](self, celsius: T) -> T:
        """For errors, widths and degree days."""
        return celsius * 1.8 if self is Unit.F else celsius

    def speed(self, metres_a_second: float) -> str:
        return f"{metres_a_second / 0.44704:.0f} mph" if self is Unit.F else f"{metres_a_second:.1f} m/s"

    def parse(self, typed: str | float) -> float:
        """A typed temperature in °C. It is in this unit unless it names its own, as in 28F or -2 °C."""
        match = re.fullmatch(r"([-+]?\d*[.,]?\d+)\s*(?:°|DEG)?\s*([CF]?)", str(typed).strip().upper())
        degrees = float(match[1].replace(",", ".")) if match else math.nan
        celsius = (degrees - 32) / 1.8 if match and (match[2] or self) == Unit.F else degrees
        if not -100 <= celsius <= 70:
            raise UsageError(f"{typed!r} is not an air temperature. Write it as -2, -2C or 28F.")
        return celsius
