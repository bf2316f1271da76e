"""Runs a textbook miner on a small input, and collects its steps into a tree.

Items and vertices are numbered in the order of their names, so that the tree is the one that a
reader would draw by hand.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from importlib import import_module
from itertools import islice
from string import ascii_uppercase
from typing import Any

from fimine.data.graph import Graph
from fimine.data.transactions import Transactions
from fimine.errors import InputError
from fimine.search.miner import Miner
from fimine.textbook.database import Database, is_closed, is_maximal
from fimine.textbook.graph import cand
from fimine.textbook.results import within_recursion_limit
from fimine.textbook.steps import Rejection, Steps, Visit

MAX_NODES = 300  # A larger tree cannot be read.
MAX_MATRIX = 2_000_000  # rows × items, or vertices²; one node can take that many operations


@dataclass
class Node:
    """A step of the search, with what the definitions say about it."""

    step: Visit | Rejection
    # For a visit with free items, these two are about the itemset that has them all.
    is_closed: bool = False
    is_maximal: bool = False
    occurrences: list[str] | None = None  # the rows' names; there are none for a clique
    children: list["Node"] = field(default_factory=list)


@dataclass(frozen=True)
class SearchTree:
    root: Node
    names: list[Any]  # for each item or vertex
    size: int
    is_cut: bool  # whether the search has more steps than `size`


def itemset_tree(
    miner: Miner, data: Transactions, min_support: int, task: str, max_nodes: int, rejected: bool
) -> SearchTree:
    _check_size(data.n_rows * data.n_items, f"{data.n_rows:,} rows × {data.n_items:,} items")
    if min_support > data.n_rows:
        raise InputError(
            f"no itemset has a support of {min_support:,}, as there are only {data.n_rows:,} rows"
        )
    names, numbers = _in_order(data.names)
    D: Database = [frozenset(numbers[item] for item in row) for row in data.to_python()]
    # Rows are named by letters, as in the lecture, if there are enough letters.
    row_names = ascii_uppercase if len(D) <= len(ascii_uppercase) else range(1, len(D) + 1)

    def node_of(visit: Visit) -> Node:
        P = {*visit.pattern, *visit.free}
        occurrences = [str(name) for name, T in zip(row_names, D, strict=False) if P <= T]
        return Node(visit, is_closed(D, P), is_maximal(D, P, min_support), occurrences)

    steps = import_module(miner.module).steps(D, min_support, task)
    return _collect(steps, node_of, names, max_nodes, rejected)


def clique_tree(
    miner: Miner, graph: Graph, task: str, max_nodes: int, rejected: bool
) -> SearchTree:
    _check_size(graph.n_vertices**2, f"{graph.n_vertices:,} × {graph.n_vertices:,} vertices")
    names, numbers = _in_order(graph.names)
    N: list[set[int]] = [set() for _ in names]
    for vertex, neighbours in enumerate(graph.to_python()):
        N[numbers[vertex]] = {numbers[other] for other in neighbours}

    def node_of(visit: Visit) -> Node:
        return Node(visit, is_maximal=not cand(N, visit.pattern))

    steps = import_module(miner.module).steps(N, task)
    return _collect(steps, node_of, names, max_nodes, rejected)


def _check_size(size: int, description: str) -> None:
    if size > MAX_MATRIX:
        raise InputError(
            f"a tree is drawn for small inputs, and {description} is over the limit of "
            f"{MAX_MATRIX:,}; take a sample of the data"
        )


def _in_order(names: Iterable[Any]) -> tuple[list[Any], list[int]]:
    """The sorted names, and the place among them of each id's name."""
    listed = list(names)
    ordered = sorted(listed, key=lambda name: (isinstance(name, str), name))
    places = {name: place for place, name in enumerate(ordered)}
    return ordered, [places[name] for name in listed]


def _collect(
    steps: Steps, node_of: Callable[[Visit], Node], names: list[Any], max_nodes: int, rejected: bool
) -> SearchTree:
    wanted = (step for step in within_recursion_limit(steps) if rejected or isinstance(step, Visit))
    taken = list(islice(wanted, max_nodes + 1))
    nodes = [node_of(step) if isinstance(step, Visit) else Node(step) for step in taken[:max_nodes]]
    visits = {frozenset(node.step.pattern): node for node in nodes if isinstance(node.step, Visit)}
    for node in nodes[1:]:
        visits[frozenset(node.step.parent)].children.append(node)
    return SearchTree(nodes[0], names, len(nodes), is_cut=len(taken) > max_nodes)
