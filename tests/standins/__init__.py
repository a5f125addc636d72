"""Loopback servers that behave as the real services do."""
