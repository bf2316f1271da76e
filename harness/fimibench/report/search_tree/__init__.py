"""Shows the search tree of a textbook miner, as text or as a figure."""
