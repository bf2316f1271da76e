"""Reading graphs from Python objects, without importing the libraries that they come from."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Set
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fimine.data.names import Names
from fimine.errors import InputError
from fimine.readers.graphs.pairs import SMALL_NUMBER_LIMIT, Numerals, Pairs, check_titles, renumber


def to_pairs(source: Any) -> Pairs:
    """Read the edges of any object that `read_graph` accepts."""
    libraries = {base.__module__.partition(".")[0] for base in type(source).__mro__}
    is_graph = hasattr(source, "is_directed")  # A view of a graph's edges does not have this.
    if "networkx" in libraries and is_graph:
        pairs = _from_edges(source.edges(), source.nodes)
        return pairs._replace(directed=source.is_directed(), unordered=not source.is_directed())
    if "igraph" in libraries and is_graph:
        return _from_igraph(source)
    if "scipy" in libraries and hasattr(source, "tocoo"):
        return _from_matrix(source)
    if "pandas" in libraries and source.ndim == 2:
        _check_shape(source.shape)
        check_titles(source.columns)
        return _from_frame(source.iloc[:, :2])
    if isinstance(source, np.ndarray) and source.ndim != 1:
        _check_shape(source.shape)
        return _from_array(np.asarray(source)[:, :2])
    if isinstance(source, Mapping) and not isinstance(source, Set):
        return _from_edges(((one, other) for one in source for other in source[one]), source)
    if not isinstance(source, Iterable):
        raise InputError(
            f"cannot read a graph from an object of type {type(source).__name__}; "
            "pass a path, an iterable of pairs, a sparse matrix, or a networkx or igraph graph"
        )
    return _from_edges(source)


def _check_shape(shape: tuple[int, ...]) -> None:
    """Refuse an array that is not a list of edges.

    Further columns, such as weights, are allowed unless they make the array square, since it may
    then be an adjacency matrix.
    """
    if len(shape) != 2 or shape[1] < 2 or shape[0] == shape[1] > 2:
        raise InputError(
            f"expected a list of edges, with two columns of names, but the shape is {shape}; "
            "pass an adjacency matrix as scipy.sparse.csr_array(matrix)"
        )


def _from_edges(edges: Iterable[Any], vertices: Iterable[Hashable] = ()) -> Pairs:
    ids: defaultdict[Hashable, int] = defaultdict(count().__next__)
    for vertex in vertices:
        ids[vertex]
    ends: list[int] = []
    try:
        for edge in edges:
            if isinstance(edge, str | bytes):
                raise TypeError(f"{edge!r} is a string")
            one, other, *_ = edge
            ends += ids[one], ids[other]
    except (TypeError, ValueError) as error:
        raise InputError(f"edge {len(ends) // 2 + 1} is not a pair of names: {error}") from None
    for name, vertex in ids.items():
        if name is None or (isinstance(name, float | np.floating) and np.isnan(name)):
            raise _missing_name(ends.index(vertex) // 2 if vertex in ends else 0)
    return Pairs(np.array(ends, np.int32).reshape(-1, 2), Names(ids))


def _missing_name(index: int) -> InputError:
    return InputError(
        f"edge {index + 1} has a missing value for a vertex; "
        "write a vertex v that has no edges as the pair (v, v)"
    )


def _from_array(array: NDArray[Any]) -> Pairs:
    if array.dtype.kind not in "iu" or not array.size:
        return _from_edges(array.tolist())
    if array.min() >= 0 and array.max() < SMALL_NUMBER_LIMIT:
        ends = array.astype(np.int32, order="C")
        return Pairs(ends, renumber(ends))
    numbers, ids = np.unique(array, return_inverse=True)
    return Pairs(ids.astype(np.int32).reshape(-1, 2), Names(numbers))


def _from_frame(frame: Any) -> Pairs:
    if (missing := frame.isna().any(axis=1).to_numpy()).any():
        raise _missing_name(int(missing.argmax()))
    # Columns of different types would otherwise be converted to a common one.
    return _from_array(frame.to_numpy(None if len(set(frame.dtypes)) == 1 else object))


def _from_matrix(matrix: Any) -> Pairs:
    if matrix.ndim != 2:
        raise InputError(
            f"an adjacency matrix must have two dimensions, but the shape is {matrix.shape}"
        )
    names = Numerals.declared(max(matrix.shape), first=0)
    return Pairs(np.column_stack(matrix.nonzero()).astype(np.int32), names, True, matrix.shape)


def _from_igraph(graph: Any) -> Pairs:
    """Name the vertices by their attribute `name` if they have it, or else by their indexes."""
    named = "name" in graph.vertex_attributes()
    names = Names(graph.vs["name"] if named else range(graph.vcount()))
    if len(set(names)) < len(names):
        raise InputError(
            "two vertices have the same 'name'; make the names distinct, or delete that attribute"
        )
    ends = np.array(graph.get_edgelist(), np.int32).reshape(-1, 2)
    return Pairs(ends, names, graph.is_directed(), unordered=not graph.is_directed())
