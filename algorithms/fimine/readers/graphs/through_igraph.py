"""Pajek, GML and GraphML files, which igraph parses."""

import re
import tempfile
import warnings
from typing import Any

from fimine.data.names import Names, typed
from fimine.errors import InputError, import_extra
from fimine.readers.graphs.graph_file import GraphFile
from fimine.readers.graphs.objects import igraph_pairs
from fimine.readers.graphs.pairs import Numerals, Pairs
from fimine.readers.text.decoding import clean, decode
from fimine.readers.text.streams import InMemoryFile


def read_pajek(file: GraphFile) -> Pairs:
    """Read a Pajek network. A vertex is named by its label, or else by its number."""
    text = decode(file.source).utf8
    if declared := re.search(rb"(?i)\*vertices\s+(\d{1,99})", text):
        Numerals.declared(int(declared[1]))  # This refuses a count beyond the limit.
    _refuse_several(len(re.findall(rb"\*(?i:network)\s", text)))
    # igraph takes no number and title for a relation, as in `*Arcs :1 "likes"`.
    graph = _parse(re.sub(rb"(\*(?i:arcs|edges)\w*)[ \t]*:[^\r\n]*", rb"\1", text), "Pajek")
    numbers = [*map(str, range(1, graph.vcount() + 1))]
    labels = zip(_texts(graph, "name") or numbers, numbers, strict=True)
    return _named(graph, labels=[label or number for label, number in labels], numbers=numbers)


def read_gml(file: GraphFile) -> Pairs:
    """Read a GML graph. The vertices are named by their labels, their names or their ids."""
    graph = _parse(decode(file.source).utf8, "GML")
    labels, names, ids = (
        # igraph leaves the numeric entities with which networkx writes all but ASCII.
        [_unescape(text) if "&#" in text else text for text in _texts(graph, attribute)]
        for attribute in ("label", "name", "id")
    )
    return _named(graph, labels=labels, names=names, ids=ids)


def read_graphml(file: GraphFile) -> Pairs:
    """Read a GraphML graph. The vertices are named by their ids, unless those are `n0`, `n1`..."""
    declared = re.match(rb"\s*<\?xml[^>]*encoding=.(?!(?i:utf))([\w-]+)", file.start)
    is_decoded = isinstance(file.source, InMemoryFile) and file.options.encoding
    text = decode(file.source, declared[1].decode() if declared and not is_decoded else None).utf8
    if b"<hyperedge" in text:
        raise InputError("the graph has hyperedges, which cannot be read; save it with edges alone")
    _refuse_several(len(re.findall(rb"<graph[\s>]", text)))
    graph = _parse(re.sub(rb"\A\s*<\?xml[^>]*>", b"", text, count=1), "GraphML")
    ids = _texts(graph, "id")
    if all(re.fullmatch(r"n\d+", text) for text in ids):
        return _named(graph, names=_texts(graph, "name"), labels=_texts(graph, "label"), ids=ids)
    return _named(graph, ids=ids)


def _refuse_several(n_graphs: int) -> None:
    if n_graphs > 1:
        raise InputError(f"the file has {n_graphs} graphs; save the one to search by itself")


def _unescape(text: str) -> str:
    from html import unescape

    return re.sub("&#x?[0-9a-fA-F]+;", lambda entity: unescape(entity[0]), text)


def _parse(utf8: bytes, format: str) -> Any:
    igraph = import_extra("igraph", "graphs", f"reading {format}")
    # igraph reads only real files, and warns of attributes that are of no use here.
    with tempfile.TemporaryFile() as file, warnings.catch_warnings(action="ignore"):
        file.write(utf8)
        file.seek(0)
        try:
            return getattr(igraph.Graph, f"Read_{format}")(file)
        except (igraph.InternalError, ValueError) as error:
            cause = re.sub(r"^Error at \S+ |\.? -- [^-]*$", "", " ".join(str(error).split()))
            raise InputError(f"this is not a valid {format} file: {cause}") from None


def _texts(graph: Any, attribute: str) -> list[str]:
    """An attribute of the vertices as text, or nothing if the graph does not have it."""
    if attribute not in graph.vertex_attributes():
        return []
    # igraph makes every number a float, and a missing one NaN.
    return [
        value if isinstance(value, str) else "" if value != value else f"{value:.17g}"
        for value in graph.vs[attribute]
    ]


def _named(graph: Any, **candidates: list[str]) -> Pairs:
    """Name the vertices by the first of the `candidates` in which each has a name of its own."""
    for title, texts in candidates.items():
        texts = texts if "".join(texts).isascii() else [*map(clean, texts)]
        if len(set(texts) - {""}) == graph.vcount():
            pairs = igraph_pairs(graph, Names(typed(texts)))
            return pairs._replace(details=(f"vertices named by their {title}",))
    raise InputError("some vertices have no id, or have the same one; give each its own")
