"""The descriptor of bicliques."""

from fimine.readers.graphs.options import GraphOptions
from fimine.search.kind import DataType, Kind, imported_on_use
from fimine.sinks.shape import ResultShape

BIPARTITE_GRAPH = DataType(
    noun="bipartite graph",
    title="Bipartite graphs",
    config_key="bipartite",
    figures=("left_vertices", "right_vertices", "edges", "max_degree"),
    read=imported_on_use("fimine.readers.read_graph", "read_bipartite_graph"),
    read_options=GraphOptions.KEYWORDS,
    parse_options=GraphOptions.parse,
    suffix=".txt",
    example="0 0\n0 1\n1 1\n2 1\n2 2\n",
)

BICLIQUES = Kind(
    name="bicliques",
    noun="biclique",
    tasks=("maximal",),
    default_task="maximal",
    parameters=(),
    data=BIPARTITE_GRAPH,
    shape=ResultShape(sides=("left", "right")),
    reference_miner="mbe",
    checking_miners=("lcm", "fpgrowth", "eclat"),
    find=imported_on_use("fimine.bicliques.find", "find_bicliques"),
)
