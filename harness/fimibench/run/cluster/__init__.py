"""Runs on Dask: the harness's `dispatch` hands units to each worker's `station` over a `line`."""
