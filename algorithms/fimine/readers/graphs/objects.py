"""Reading graphs from Python objects, without importing the libraries that they come from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set, ValuesView
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fimine.data.names import Names
from fimine.errors import InputError, OptionsNeeded
from fimine.readers.graphs.listed import array_pairs, listed_pairs
from fimine.readers.graphs.matrices import is_matrix, is_nonzero, matrix_pairs
from fimine.readers.graphs.options import GraphOptions
from fimine.readers.graphs.pairs import Numerals, Pairs

_ROW_FORMATS = (None, "edges", "adjacency-list", "adjacency-matrix")
_HEAD_ROWS = 100


def to_pairs(source: Any, options: GraphOptions, has_sides: bool) -> Pairs:
    """Read the edges of any object that `read_graph` accepts."""
    if options._replace(input_format=None, columns=()) != GraphOptions():
        raise InputError(
            "of the options for reading, only input_format and columns are for objects"
        )
    if options.input_format not in _ROW_FORMATS:
        raise InputError(f"the format {options.input_format} is for files; pass the file's path")
    libraries = {base.__module__.partition(".")[0] for base in type(source).__mro__}
    is_graph = hasattr(source, "is_directed")  # A view of a graph's edges does not have this.
    if "networkx" in libraries and is_graph:
        pairs = listed_pairs(source.edges(), source.nodes)
        return _oriented(pairs, source.is_directed(), [s for _, s in source.nodes("bipartite")])
    if "igraph" in libraries and is_graph:
        return igraph_pairs(source, _igraph_names(source))
    if "scipy" in libraries and hasattr(source, "tocoo"):
        return _sparse_pairs(source)
    if isinstance(source, Mapping) and not isinstance(source, Set):
        return _mapping_pairs(source)
    if isinstance(source, np.ndarray):
        return _row_pairs(np.asarray(source) if source.ndim == 2 else _as_list(source), options)
    is_collection = isinstance(source, Sequence | Set | Iterator | ValuesView)
    is_edge_view = "networkx" in libraries and "Edge" in type(source).__name__
    if (is_collection and not isinstance(source, bytes)) or is_edge_view:
        return _row_pairs([*source], options)
    if (
        "pandas" in libraries
        and getattr(source, "ndim", 0) == 1
        and {*map(type, source)} <= {tuple}
    ):
        return _row_pairs([*source], options)
    from fimine.readers.graphs.frames import frame_pairs

    if from_frame := frame_pairs(source, options, has_sides):
        return from_frame
    raise InputError(
        f"cannot read a graph from an object of type {type(source).__name__}; pass a path, a list "
        "or an iterator of pairs, a data frame, a matrix, or a networkx or igraph graph"
    )


def _as_list(array: NDArray[Any]) -> list[Any]:
    if array.ndim != 1:
        raise InputError(f"expected edges or a matrix, but the array has the shape {array.shape}")
    return array.tolist()


def _row_pairs(rows: Any, options: GraphOptions) -> Pairs:
    """Read a list or an array of rows, which may be edges, a matrix or an adjacency list."""
    is_array, format = isinstance(rows, np.ndarray), options.input_format
    if options.columns:
        raise InputError("only a data frame has named columns; pass just the two columns")
    if not is_array:
        _check_rows(rows)
    if format == "adjacency-list":
        arcs = ((row[0], other) for row in rows for other in row[1:])
        return listed_pairs(arcs, (row[0] for row in rows if len(row)))
    widths = {rows.shape[1]} if is_array else {*map(len, rows)}
    if format is None and max(widths, default=2) > 2 and len(rows):
        format = _recognise_rows(rows, widths)
    if format == "adjacency-matrix":
        return matrix_pairs(is_nonzero(rows).reshape(len(rows), max(widths, default=0)))
    return array_pairs(rows[:, :2]) if is_array and widths != {1} else listed_pairs(rows)


def _check_rows(rows: list[Any]) -> None:
    """Refuse rows that could be unpacked, but whose parts would not be the names of vertices."""
    for row_type in {*map(type, rows)}:
        is_text = issubclass(row_type, str | bytes)
        if is_text or not issubclass(row_type, Sequence | Set | np.ndarray | np.void):
            index = [*map(type, rows)].index(row_type)
            what = "a string" if is_text else f"of type {row_type.__name__}"
            raise InputError(
                f"edge {index + 1} is not a pair of names: {rows[index]!r:.60} is {what}"
            )


def _recognise_rows(rows: Any, widths: set[int]) -> str:
    """The format of rows of which some have more than two values."""
    if len(widths) == 1:
        head = [[*map(str, row)] for row in rows[:_HEAD_ROWS]]
        if not any(isinstance(value, str) for value in rows[-1]) and is_matrix(
            head, len(rows), False
        ):
            return "adjacency-matrix"
        if not _list_each_other(rows):
            return "edges"
    longest = [*max(rows, key=len)]
    if type(longest[2]) is not type(longest[1]):
        return "edges"
    raise OptionsNeeded(
        f"the row {longest!r:.60} has more than two names; say what a row means, or if row i "
        "lists the neighbours of vertex i, pass dict(enumerate(rows))",
        {
            "a row is a vertex and all its neighbours": {"input_format": "adjacency-list"},
            "a row is one edge, and further values are ignored": {"input_format": "edges"},
        },
    )


def _list_each_other(rows: Any) -> bool:
    """Whether each row begins with a name of its own, and goes on with those of other rows."""
    head = [[*row] for row in rows[:_HEAD_ROWS]]
    try:
        if len({row[0] for row in head}) < len(head) or any(len({*row}) < len(row) for row in head):
            return False
        firsts = {next(iter(row)) for row in rows}
    except TypeError:  # A dict of attributes cannot be hashed, and is no name.
        return False
    return len(firsts) == len(rows) and all(map(firsts.issuperset, head))


def _mapping_pairs(source: Mapping[Any, Any]) -> Pairs:
    for vertex, neighbours in source.items():
        if isinstance(neighbours, str | bytes) or not isinstance(neighbours, Iterable):
            raise InputError(
                f"the neighbours of {vertex!r} must be a list or a set, not {neighbours!r:.60}; "
                "if each key and its value are an edge, pass mapping.items()"
            )
    pairs = listed_pairs(((one, other) for one in source for other in source[one]), source)
    if 2 <= len(source) <= 20 and pairs.ends[:, 1].min(initial=len(source)) >= len(source):
        from fimine.readers.graphs.columns import titled_ends

        if titled_ends([*source]):
            raise InputError(
                f"the keys {[*source]} look like the titles of columns, not like vertices; "
                "pass a data frame, or zip the two columns"
            )
    return pairs


def _sparse_pairs(matrix: Any) -> Pairs:
    if matrix.ndim != 2:
        raise InputError(
            f"an adjacency matrix must have two dimensions, but the shape is {matrix.shape}"
        )
    names = Numerals.declared(max(matrix.shape), first=0)
    return Pairs(np.column_stack(matrix.nonzero()).astype(np.int32), names, True, matrix.shape)


def _igraph_names(graph: Any) -> Names:
    """The attribute `name` of the vertices if they have it, or else their indexes."""
    named = "name" in graph.vertex_attributes()
    names = Names(graph.vs["name"] if named else range(graph.vcount()))
    if len(set(names)) < len(names):
        raise InputError(
            "two vertices have the same 'name'; make the names distinct, or delete that attribute"
        )
    return names


def igraph_pairs(graph: Any, names: Names) -> Pairs:
    ends = np.fromiter(chain.from_iterable(graph.get_edgelist()), np.int32, 2 * graph.ecount())
    marks = [name for name in ("type", "bipartite") if name in graph.vertex_attributes()]
    sides = graph.vs[marks[0]] if marks else []
    return _oriented(Pairs(ends.reshape(-1, 2), names), graph.is_directed(), sides)


def _oriented(pairs: Pairs, is_directed: bool, sides: list[Any]) -> Pairs:
    """Note whether the pairs are arcs. If not, and the vertices have `sides`, put side 0 first."""
    if is_directed:
        return pairs._replace(directed=True)
    if sides and all(isinstance(side, int | float) and side in (0, 1) for side in sides):
        is_right = np.array(sides, bool)[pairs.ends]
        if (is_right[:, 0] != is_right[:, 1]).all():
            return pairs._replace(ends=np.where(is_right[:, :1], pairs.ends[:, ::-1], pairs.ends))
    return pairs._replace(unordered=True)
