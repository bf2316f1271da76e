"""Readers that turn files and Python objects into `Transactions` or a `Graph`.

`text` has what all readers of text share. `tables` and `graphs` build on it, and do not import each
other. The modules beside them choose the reader for an input.
"""
