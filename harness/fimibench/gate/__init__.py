"""The performance gate, which tells whether a revision is slower than another or answers wrongly.

`revisions` builds the two revisions, called the base and the head. `paired` measures them in the
order that `schedule` chooses, `judge` compares their `cell_summaries` by the test in `stats`, and
`output` writes the comparison. `expected` takes a file for the base, and `history` follows many
commits.
"""
