"""The descriptor of cliques."""

from fimine.readers.graphs.options import GraphOptions
from fimine.search.kind import DataType, Kind, imported_on_use
from fimine.sinks.shape import ResultShape

GRAPH = DataType(
    noun="graph",
    title="Graphs",
    config_key="graph",
    figures=("vertices", "edges", "max_degree"),
    read=imported_on_use("fimine.readers.read_graph", "read_graph"),
    read_options=GraphOptions.KEYWORDS,
    parse_options=GraphOptions.parse,
    suffix=".txt",
    example="0 1\n0 2\n1 2\n2 3\n",
)

CLIQUES = Kind(
    name="cliques",
    noun="clique",
    tasks=("all", "maximal"),
    default_task="maximal",
    parameters=(),
    data=GRAPH,
    shape=ResultShape(sides=("clique",), has_size_column=True),
    reference_miner="degeneracy",
    checking_miners=("tomita", "backtrack"),
    find=imported_on_use("fimine.cliques.find", "find_cliques"),
)
