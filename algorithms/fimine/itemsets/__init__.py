"""Itemset miners. Each module has `search(data, min_support, task, pool, **options)`.

`search` reports the ids of `data` to `pool.out` (see `fimine.runtime.records`).
"""
