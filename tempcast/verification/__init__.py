"""Pure functions from forecast-observation pairs to scores."""
