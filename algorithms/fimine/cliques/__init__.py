"""Cliques and their miners. A miner is a function `search(graph, task, pool)`."""
