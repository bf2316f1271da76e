"""One module for each type of contestant: built-in miner, peer, command and callable."""
