"""Expands a config into the cells to measure, and prepares their input files."""
