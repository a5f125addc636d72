"""Fetching and importing: from a service or a file into the store."""
