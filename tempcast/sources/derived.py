"""Our variables from the ones that instruments measure."""

import numpy as np

from tempcast.core.arrays import Floats

# The Magnus formula over water, with the constants of Alduchov and Eskridge (1996).
_MAGNUS, _MAGNUS_DEGREES = 17.625, 243.04


def wind_components(speed: Floats, direction: Floats) -> tuple[Floats, Floats]:
    """Eastward and northward wind, from the degrees that it blows from. A calm needs no direction."""
    angle = np.radians(np.where(speed == 0, 0, direction))
    # Adding zero turns -0.0 into 0.0.
    return -speed * np.sin(angle) + 0.0, -speed * np.cos(angle) + 0.0


def dew_point(t2m: Floats, humidity: Floats) -> Floats:
    """From °C and relative humidity in percent. Sensors read a little over 100 in fog; beyond that it is NaN."""
    share = np.where((humidity > 0) & (humidity <= 105), np.minimum(humidity, 100) / 100, np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        gamma = np.log(share) + _MAGNUS * t2m / (_MAGNUS_DEGREES + t2m)
        dew: Floats = _MAGNUS_DEGREES * gamma / (_MAGNUS - gamma)
    return dew
