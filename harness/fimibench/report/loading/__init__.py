"""Loads the runs of a report, and selects the part of them that it shows."""
