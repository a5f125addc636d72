"""A thermometer in Home Assistant."""
