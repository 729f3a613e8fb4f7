"""Numerical routines. They know arrays only."""
