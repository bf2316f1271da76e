"""What the miners of cliques share: adjacency, bitsets and orders of vertices."""
