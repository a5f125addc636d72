"""The services that a site can take its history from."""
