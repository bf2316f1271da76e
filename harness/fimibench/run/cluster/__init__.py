"""Spreads a run over the workers of a Dask cluster.

In the harness, `dispatch` submits the tasks and `workers` tracks who may take them. On each
worker, a `session` does the measuring. The two sides talk through `rpc`.
"""
