"""The numbers of vertices and edges that some edge lists have in their first line or two."""

import re
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fimine.data.names import Names
from fimine.errors import OptionsNeeded
from fimine.readers.graphs.pairs import Numerals, Pairs

if TYPE_CHECKING:
    from fimine.readers.text.grid import Row


class Counts(NamedTuple):
    sizes: list[int]  # the number of vertices, or that of the vertices on each side
    n_edges: int
    line: int  # the last line that has counts

    def __str__(self) -> str:
        return f"{' and '.join(map(str, self.sizes))} vertices and {self.n_edges} edges"

    def agree_with(self, ends: NDArray[np.int32], names: Names) -> bool:
        """Whether these are the counts of a list of edges."""
        if len(ends) != self.n_edges or not all(self.sizes):
            return False
        for size, ids in zip(self.sizes, ends.T if len(self.sizes) == 2 else [ends], strict=True):
            used = [names[vertex] for vertex in np.flatnonzero(np.bincount(ids.ravel())).tolist()]
            are_beyond = all(isinstance(name, int) for name in used) and max(used, default=0) > size
            if len(used) > size or (len(used) < size and are_beyond):
                return False
        return True


def leading_counts(head: "list[Row]") -> Counts | None:
    """What the first rows count, if they are two or three integers on one line, or two on two."""
    lines = [" ".join(row.fields).split() for row in head[:2]]
    n_lines = 2 if [*map(len, lines)] == [1, 1] else 1
    words = [word for line in lines[:n_lines] for word in line]
    if len(words) not in (2, 3) or not all(re.fullmatch("[0-9]{1,18}", word) for word in words):
        return None
    *sizes, n_edges = map(int, words)
    is_count = head[0].fields[0] and all(sizes)  # pandas calls its columns 0, 1 and so on.
    return Counts(sizes, n_edges, head[n_lines - 1].line) if is_count else None


def refuse_possible_counts(counts: Counts, pairs: Pairs) -> None:
    """Ask about a first line that was read as an edge, if it also fits as the counts."""
    if counts.n_edges and counts.agree_with(pairs.ends[1:], pairs.names):
        choices = {"it has the counts": {"header": True}, "it is an edge": {"header": False}}
        raise OptionsNeeded(f"the first line may be an edge, or may count {counts}", choices)


def apply_counts(counts: Counts, pairs: Pairs) -> Pairs | None:
    """Add what the counts say to the edges below them, or return None if the two disagree.

    The edges may be listed in both directions. Where the vertices are numbered, those that have no
    edges are added. The numbers start at 0 if that occurs, and otherwise at 1.
    """
    listed = counts._replace(n_edges=len(pairs.ends))
    if len(pairs.ends) not in (counts.n_edges, 2 * counts.n_edges):
        return None
    if not listed.agree_with(pairs.ends, pairs.names):
        return None
    pairs = pairs._replace(details=(*pairs.details, "below its counts"))
    size = counts.sizes[0]
    if size != counts.sizes[-1]:
        is_left = np.bincount(pairs.ends[:, 0], minlength=len(pairs.names)) > 0
        if is_left[pairs.ends[:, 1]].any():
            return pairs._replace(two_sided=f"line {counts.line} counts two sides")
    elif len(pairs.names) < size and all(isinstance(name, int) for name in pairs.names):
        numbers = np.array(pairs.names.objects, np.int64)
        first = int(numbers.min(initial=1))
        if first >= 0 and numbers.max(initial=0) < size + (first := min(first, 1)):
            ends = (numbers - first).astype(np.int32)[pairs.ends]
            return pairs._replace(ends=ends, names=Numerals.declared(size, first))
    return pairs
