"""Tuned baselines: our implementations of the published methods for listing cliques."""
