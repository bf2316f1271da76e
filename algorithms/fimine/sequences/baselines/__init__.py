"""The published methods that the tuned miner of sequences is compared with."""
