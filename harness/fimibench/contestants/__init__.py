"""Contestants are the miners, programs and functions that a run measures.

`resolver` turns the miners of a config into contestants, and `types` has a module for each type of
them. The `adapters` call a contestant, and they run in its server process and not in the harness.
"""
