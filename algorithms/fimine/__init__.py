"""Fast miners for frequent itemsets and cliques."""

from importlib import import_module
from typing import TYPE_CHECKING

from fimine.errors import InputError, TooLarge

if TYPE_CHECKING:
    from fimine.cliques.find import find_bicliques, find_cliques, read_graph
    from fimine.data.graph import Graph
    from fimine.data.transactions import Transactions
    from fimine.itemsets.find import find_itemsets, read_transactions
    from fimine.search.results import Results
    from fimine.sinks.digest import Digest

__all__ = [
    "Digest",
    "Graph",
    "InputError",
    "Results",
    "TooLarge",
    "Transactions",
    "find_bicliques",
    "find_cliques",
    "find_itemsets",
    "read_graph",
    "read_transactions",
]

# numba takes most of a second to import, so these wait until they are used.
_HOMES = {
    "Digest": "sinks.digest",
    "Graph": "data.graph",
    "Results": "search.results",
    "Transactions": "data.transactions",
    "find_bicliques": "cliques.find",
    "find_cliques": "cliques.find",
    "find_itemsets": "itemsets.find",
    "read_graph": "cliques.find",
    "read_transactions": "itemsets.find",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'fimine' has no attribute {name!r}")
    return getattr(import_module(f"fimine.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
