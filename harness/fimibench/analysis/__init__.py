"""Computes rankings, speed-ups and sweeps from stored runs. Nothing here draws or formats."""
