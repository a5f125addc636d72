"""What a daily run says: its files, its alerts and its summary."""
