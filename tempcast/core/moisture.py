"""The wet-bulb temperature, to which evaporation cools a wetted plant. Temperatures are °C and pressures hPa."""

import numpy as np

from tempcast.core.arrays import Floats

_KELVIN = 273.15
_GAS, _HEAT_CAPACITY, _LATENT_HEAT = 287.05, 1004.67, 2.50084e6  # of dry air and of evaporation, in SI units
_WATER_TO_AIR = 0.622  # the ratio of their molecular weights
_STEPS = 5
_WEATHER_RANGE = 40  # hPa by which the pressure can differ from the usual one at its height


def wet_bulb(t2m: Floats, d2m: Floats, pressure: Floats) -> Floats:
    """By Normand's rule: lift the air until it saturates, then bring it back down saturated.

    Like the dew points of weather models and stations, it refers to liquid water also below freezing.
    The saturation point and the vapour pressure are equations 15 and 10 of Bolton (1980).
    """
    air, dew = t2m + _KELVIN, d2m + _KELVIN
    kelvin = 56 + 1 / (1 / (dew - 56) + np.log(air / dew) / 800)
    step = np.log(air / kelvin) * _HEAT_CAPACITY / _GAS / _STEPS  # in the logarithm of the pressure
    for left in range(_STEPS, 0, -1):
        halfway = kelvin + step / 2 * _warming(kelvin, pressure * np.exp(-left * step))
        kelvin = kelvin + step * _warming(halfway, pressure * np.exp((0.5 - left) * step))
    return np.asarray(kelvin - _KELVIN)


def surface_pressure(measured: Floats, elevation: float | None) -> Floats:
    """The measured pressure where it suits the site's height, and otherwise that of the standard atmosphere.

    Many barometers report the pressure at sea level, which would make a mountain site's wet bulb too warm.
    """
    standard = 1013.25 * (1 - 2.25577e-5 * (elevation or 0)) ** 5.2559
    suits = np.isfinite(measured) if elevation is None else np.abs(measured - standard) < _WEATHER_RANGE
    return np.where(suits, measured, standard)


def _warming(kelvin: Floats, pressure: Floats) -> Floats:
    """How fast saturated air warms as it sinks, for each unit of the logarithm of the pressure."""
    vapour = 6.112 * np.exp(17.67 * (kelvin - _KELVIN) / (kelvin - 29.65))
    latent = _LATENT_HEAT * _WATER_TO_AIR * vapour / (pressure - vapour)
    capacity = _HEAT_CAPACITY + latent * _LATENT_HEAT * _WATER_TO_AIR / (_GAS * kelvin**2)
    return np.asarray((_GAS * kelvin + latent) / capacity)
