"""The tuned clique miner: Bron–Kerbosch with pivoting, on bitsets, in degeneracy order.

state.py          defines the graph, the nodes and the buffers that the others work on
core.py           keeps the adjacency matrix of the densest part of the graph
search.py         traverses the tree and divides it among threads
neighbourhood.py  makes a vertex's root, whose later neighbours form a small bit matrix
branch.py         chooses a pivot and makes a node's children
colouring.py      bounds the size of the cliques below a node
table.py          finishes a node that has few candidates, without a search
"""
