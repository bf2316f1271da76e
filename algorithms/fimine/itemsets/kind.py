"""The descriptor of itemsets."""

from fimine.readers.tables.options import ReadOptions
from fimine.search.kind import TASKS, DataType, Kind, imported_on_use
from fimine.sinks.shape import ResultShape

TRANSACTIONS = DataType(
    noun="transactions",
    title="Transactions",
    config_key="path",
    figures=("rows", "items", "mean_length", "max_length"),
    read=imported_on_use("fimine.readers.read_transactions", "read_transactions"),
    read_options=ReadOptions._fields,
    parse_options=ReadOptions.parse,
    suffix=".dat",
    example="1 2 3\n1 2\n2 3 4\n1 3 4\n",
)

ITEMSETS = Kind(
    name="itemsets",
    noun="itemset",
    tasks=TASKS,
    default_task="all",
    parameters=("support",),
    data=TRANSACTIONS,
    shape=ResultShape(
        sides=("itemsets",),
        has_support=True,
        to_get_fewer=(
            "Raise the support, set top= or max_length=, ask for closed or maximal itemsets"
        ),
    ),
    reference_miner="lcm",
    checking_miners=("fpgrowth", "eclat"),
    find=imported_on_use("fimine.itemsets.find", "find_itemsets"),
)
