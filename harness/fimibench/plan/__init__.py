"""Expands a config into the series of cells to measure, and prepares their input files."""
