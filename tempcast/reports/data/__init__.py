"""Results as DataFrames, CSV and JSON, always in UTC and °C."""
