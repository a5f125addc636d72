"""Sending things out: alerts, MQTT messages and webhooks. Their addresses hold secrets, and are never shown."""
