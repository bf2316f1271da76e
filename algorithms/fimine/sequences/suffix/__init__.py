"""The tuned miner of sequences. docs/sequences.md explains how it works.

state.py   the nodes of the search tree, and their databases
search.py  the traversal, and its division among threads
lists.py   nodes that scan their suffixes, and deliver the occurrences of all extensions at once
reduce.py  copying a node's suffixes without the items that have become infrequent
masks.py   nodes with few items, in which one word holds the items of a suffix
"""
