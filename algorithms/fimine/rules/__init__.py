"""Association rules. They are derived from the frequent itemsets that any miner finds."""
