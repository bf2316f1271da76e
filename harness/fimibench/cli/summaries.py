"""The subcommands and their summaries, so that `fimibench --help` need not import any of them."""

SUMMARIES = {
    "run": "Measure the contestants of a config or preset, and render the report.",
    "report": "Render plots and tables from stored runs.",
    "check": "Measure two git revisions in pairs, and fail if the newer is slower.",
    "compare": "Compare two stored runs, and fail if the newer is slower.",
    "bisect": "Find the first commit that is slower, larger or wrong.",
    "history": "Plot stored runs over their commits, and find where they changed.",
    "mine": "List the frequent, closed or maximal itemsets of a file.",
    "rules": "List the association rules of a file.",
    "sequences": "List the frequent, closed or maximal sequences of a file.",
    "cliques": "List the cliques or bicliques of a graph.",
    "tree": "Draw the search tree of a textbook miner on a small file.",
    "datasets": "List, fetch, describe and generate datasets.",
    "compile": "Fill the cache of compiled code, as for a container image or a CI cache.",
    "miners": "List the miners with their tasks and options.",
}
