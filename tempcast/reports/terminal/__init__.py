"""Results as text for a terminal, or for the mail that cron sends."""
