import numpy as np
from metpy.calc import wet_bulb_temperature
from metpy.units import units
from numpy.testing import assert_allclose

from tempcast.core.moisture import surface_pressure, wet_bulb


def test_the_wet_bulb_agrees_with_metpy_from_deep_frost_to_desert_heat_and_up_to_4000_m():
    grid = np.meshgrid([-30.0, -10, -2, 0, 3, 20, 33, 45], [0.0, 1, 6, 18, 40], [1030.0, 800, 600])
    t2m, dryness, pressure = map(np.ravel, grid)
    expected = wet_bulb_temperature(pressure * units.hPa, t2m * units.degC, (t2m - dryness) * units.degC)
    assert_allclose(wet_bulb(t2m, t2m - dryness, pressure), expected.m_as("degC"), atol=0.1)


def test_a_barometer_that_reports_sea_level_pressure_on_a_mountain_is_passed_over():
    measured = np.array([790, 1018, np.nan])
    assert_allclose(surface_pressure(measured, 2000), [790, 795, 795], atol=0.1)
    assert_allclose(surface_pressure(measured, None), [790, 1018, 1013.25])
