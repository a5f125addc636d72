"""Accuracy, speed and memory, measured on the real data beside the checkout."""
