"""The services that send weather models' forecasts."""
