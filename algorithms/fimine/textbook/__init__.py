"""The algorithms of Uno's lecture and of the 2003 LCM paper, in plain Python and under their names.

They are written to be read beside the slides, and are far slower than the compiled miners. Each
miner is one module, with two functions at its end: `steps`, which yields its search tree, and
`search`, which yields its results. docs/textbook.md goes through them in order.

The notation is that of the sources. Items and vertices are integers from 0.

    D       a database, which is a list of transactions; |D| is the sum of their lengths
    T       a transaction, or row, which is a set of items; there are n items in all
    P, K    an itemset or a clique; e and f are items, and u and v are vertices
    Occ(P)  the *occurrences* of P, which are the transactions that hold it
    frq(P)  their number, which is the *support* of P; P is *frequent* if it is min_support or more
    tail    the largest item of P
    N[v]    the neighbours of v in a graph; Δ is the largest number of them
    CAND    the vertices that can be added to a clique
"""

from fimine.textbook.closed import parent
from fimine.textbook.database import LECTURE, closure
from fimine.textbook.reverse import reverse_search

__all__ = ["LECTURE", "closure", "parent", "reverse_search"]
