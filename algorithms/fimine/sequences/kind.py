"""The descriptor of sequences."""

from fimine.readers.sequences.options import SequenceOptions
from fimine.search.kind import TASKS, DataType, Kind, imported_on_use
from fimine.sinks.shape import ResultShape

SEQUENCE_DATA = DataType(
    noun="sequences",
    title="Sequences",
    config_key="sequences",
    figures=("rows", "items", "mean_length", "max_length"),
    read=imported_on_use("fimine.readers.read_sequences", "read_sequences"),
    read_options=SequenceOptions._fields,
    parse_options=SequenceOptions.parse,
    suffix=".spmf",
    example="1 -1 2 -1 3 -1 -2\n1 -1 2 -1 -2\n2 -1 3 -1 1 -1 -2\n1 -1 3 -1 -2\n",
)

SEQUENCES = Kind(
    name="sequences",
    noun="sequence",
    tasks=TASKS,
    default_task="all",
    parameters=("support",),
    data=SEQUENCE_DATA,
    shape=ResultShape(
        sides=("sequence",),
        divider="-1",
        has_support=True,
        has_events=True,
        to_get_fewer="Raise the support, or set top=, max_length= or max_gap=",
    ),
    reference_miner="suffix",
    checking_miners=("prefixspan",),
    find=imported_on_use("fimine.sequences.find", "find_sequences"),
)
