"""From an omics matrix to a small biomarker panel with an honest performance figure."""

__version__ = "0.1.0"
