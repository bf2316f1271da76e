"""Frequent, closed and maximal sequences."""
