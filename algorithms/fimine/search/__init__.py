"""How a search is run, and what a miner and a kind of pattern are."""
