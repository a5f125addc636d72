"""Fitting, predicting and summarising. It gets its data and the time as arguments, and stores nothing."""
