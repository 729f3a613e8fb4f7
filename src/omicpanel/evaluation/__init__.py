"""Tuning, nested cross-validation and its metrics."""
