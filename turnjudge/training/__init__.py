"""Fitting a model: supervision, calibration and tuning."""
