"""Measures the cells of a plan, verifies the answers and stores the rows."""
