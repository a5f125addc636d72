"""Hourly temperature forecasts for any place, with an honest record of their errors."""
