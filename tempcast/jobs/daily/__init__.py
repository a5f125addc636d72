"""The unattended run. `run` holds the order of its steps, and each other module one step."""
