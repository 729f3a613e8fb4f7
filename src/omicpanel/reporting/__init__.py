"""Figures and the report. They show result tables and compute no statistics."""
