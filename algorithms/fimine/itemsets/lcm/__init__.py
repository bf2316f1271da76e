"""The tuned itemset miner: LCM, with a conditional database that changes form as it shrinks.

Almost all nodes are near the bottom of the search tree, where the database is tiny. So each node
stores its database in the form that suits its shape:

    form      when                    how it is searched
    lists     many rows, sparse       by occurrence deliver
    rows      many rows, dense        rows of bits are filtered, counted and merged
    table     the last few items      all their subsets are counted at once
    columns   few rows                columns of bits are combined by AND and popcount

Start with `state`, which defines a node. `extend` is the step from a node to its child, and
`search` traverses the tree. Each form has a module of its name. The helpers of `lists` are
`row_layout`, `batches`, `counting`, `few_rows`, `copying` and `reduce`; that of `rows` is `planes`,
and that of `columns` is `column_words`.

An *element* is one item in one row. Loops that step by 16 or by 8 handle a vector at a time, which
has that many integers of 32 or of 64 bits.
"""
