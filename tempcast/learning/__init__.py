"""Pieces of statistics that several models share. A change here retrains every model."""
