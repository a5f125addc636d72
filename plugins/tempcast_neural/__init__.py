"""The neural models of the two papers."""
