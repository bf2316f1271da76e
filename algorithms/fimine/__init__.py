"""Fast miners for frequent itemsets, association rules, sequences, cliques and bicliques."""

from importlib import import_module
from typing import TYPE_CHECKING

from fimine.errors import InputError, TooLarge

if TYPE_CHECKING:
    from fimine.bicliques.find import find_bicliques
    from fimine.cliques.find import find_cliques
    from fimine.data.bipartite import BipartiteGraph
    from fimine.data.graph import Graph
    from fimine.data.sequences import Sequences
    from fimine.data.transactions import Transactions
    from fimine.itemsets.find import find_itemsets
    from fimine.readers.read_graph import read_bipartite_graph, read_graph
    from fimine.readers.read_sequences import read_sequences
    from fimine.readers.read_transactions import read_transactions
    from fimine.rules.find import find_rules
    from fimine.rules.measures import Rule
    from fimine.search.results import Results
    from fimine.sequences.find import find_sequences
    from fimine.sinks.digest import Digest

__all__ = [
    "BipartiteGraph",
    "Digest",
    "Graph",
    "InputError",
    "Results",
    "Rule",
    "Sequences",
    "TooLarge",
    "Transactions",
    "find_bicliques",
    "find_cliques",
    "find_itemsets",
    "find_rules",
    "find_sequences",
    "read_bipartite_graph",
    "read_graph",
    "read_sequences",
    "read_transactions",
]

# Each module is imported when its name is first used, so that a program loads only what it needs.
_MODULES = {
    "BipartiteGraph": "data.bipartite",
    "Digest": "sinks.digest",
    "Graph": "data.graph",
    "Results": "search.results",
    "Rule": "rules.measures",
    "Sequences": "data.sequences",
    "Transactions": "data.transactions",
    "find_bicliques": "bicliques.find",
    "find_cliques": "cliques.find",
    "find_itemsets": "itemsets.find",
    "find_rules": "rules.find",
    "find_sequences": "sequences.find",
    "read_bipartite_graph": "readers.read_graph",
    "read_graph": "readers.read_graph",
    "read_sequences": "readers.read_sequences",
    "read_transactions": "readers.read_transactions",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'fimine' has no attribute {name!r}")
    return getattr(import_module(f"fimine.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
