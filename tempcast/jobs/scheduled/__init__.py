"""The steps of an unattended run. Each notes its failures in the run's log, and raises none."""
