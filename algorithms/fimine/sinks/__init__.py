"""Sinks read the records that a search writes, and count, digest, list or print the results."""
