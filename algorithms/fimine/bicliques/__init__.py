"""Maximal bicliques of a bipartite graph."""
