"""The tuned biclique miner. MBE is the usual short form of *maximal biclique enumeration*.

The vertices of one side are the *rows*, and those of the other side are the *items*. A node of the
search is a maximal biclique: some *chosen* items, and all the rows that hold them. Each other item
in those rows is either a *candidate*, on which the node branches, or *excluded*, because an earlier
branch has reported the bicliques that hold it. A branch ends if an excluded item is in all of its
rows.

Most items occur in only one of a node's rows, and such an item matters only for the biclique of
that single row. A row is *fresh* while it holds no excluded item, which is so along one path of the
tree. Only that path can report the row by itself, so all other nodes drop those items.

state.py    defines the nodes and a thread's buffers
search.py   chooses the sides, and divides the root's branches among threads
branch.py   takes a branch of a node of many rows
lists.py    has the steps of that for a sparse node, whose rows are lists of items
columns.py  has the steps of that for a dense node, whose items are columns of bits
masks.py    searches a node of up to 64 rows, in which each item is one word
"""
