"""The performance gate, which tells whether a revision is slower than another or answers wrongly.

`checker` compares two revisions, called the base and the head. It has `revisions` build them, and
`paired` measure them in the order that `schedule` chooses. `judge` compares their `cell_summaries`
by the test in `stats`, and returns `findings`, which `explanations` and `output` put into words.
`profiles` finds where a cost rose, and `callgrind` counts a command's instructions.

`expected` takes a file for the base. `bisection` searches for the first bad commit, `backfill`
measures old commits, and `history` follows the stored runs of many commits, for `history_page`.
"""
