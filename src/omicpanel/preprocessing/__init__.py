"""Scales, subjects, folds, and what is learned per training set before any method runs."""
