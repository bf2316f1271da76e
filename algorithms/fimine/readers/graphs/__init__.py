"""Readers of graphs, with one module for each format."""
