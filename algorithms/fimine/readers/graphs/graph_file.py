"""A graph file that is about to be read. The reader of every format takes one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fimine.readers.graphs.options import GraphOptions
from fimine.readers.text.streams import Source, open_bytes, read_chunks


class GraphFile(NamedTuple):
    source: Source  # can be read any number of times
    start: bytes  # its first bytes, which go beyond any comments
    options: GraphOptions
    has_sides: bool  # A bipartite graph is wanted.
    n_threads: int

    def chunks(self) -> Iterator[tuple[NDArray[np.uint8], int]]:
        with open_bytes(self.source) as stream:
            yield from read_chunks(stream)
