"""AFOPT, which stores the database as a prefix tree with the rare items near the root.

With that order, the subtree below the rarest item e is the conditional database of P ∪ e, and it is
traversed from the top down. The items that are frequent in it are sorted anew, again from the
rarest up, and form the next tree. When e is finished, its subtrees are *pushed right*: they are
merged into those of the later items, so that the next item's subtree is complete in its turn.

As in the published program, a conditional database takes one of three forms. A dense one is a tree,
a sparse one keeps its rows apart (both in `forest.py`), and one with few items is a table of
buckets (`buckets.py`). Closed and maximal itemsets are stored as they are found, so memory grows
with the number of results. The closed ones are looked up by a hash of their rows
(`closed_itemsets.py`), and the maximal ones are kept in a second tree for each database.

>>> from fimine import find_itemsets
>>> rows = [[1, 2, 5, 6, 7, 9], [2, 3, 4, 5], [1, 2, 7, 8, 9], [1, 7, 9], [2, 7, 9], [2]]
>>> sorted((sorted(items), n) for items, n in find_itemsets(rows, 3, "closed", "afopt"))
[([1, 7, 9], 3), ([2], 5), ([2, 7, 9], 3), ([7, 9], 4)]
"""
