"""From frequent itemsets to rules: the table of supports, the thresholds and the search."""
