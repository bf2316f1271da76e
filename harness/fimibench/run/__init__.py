"""Measures the cells of a plan, verifies the answers and stores the rows.

`execution` drives a run. `sweep` measures one series, `verify` checks the answers in one cell,
with `omissions` and `differences`, and `recorder` stores the rows. `cluster` spreads the same steps
over Dask workers.
"""
