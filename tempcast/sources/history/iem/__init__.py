"""Airport reports from the Iowa Environmental Mesonet."""

NAME = "The Iowa Environmental Mesonet"
CREDIT = "Airport reports from the Iowa Environmental Mesonet (https://mesonet.agron.iastate.edu), public domain"
