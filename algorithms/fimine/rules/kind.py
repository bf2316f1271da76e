"""The descriptor of association rules."""

from fimine.itemsets.kind import TRANSACTIONS
from fimine.search.kind import Kind, imported_on_use
from fimine.sinks.shape import ResultShape

ONE_CONSEQUENT = "one-consequent"  # the task to which many other programs are limited

RULES = Kind(
    name="rules",
    noun="rule",
    tasks=("all", ONE_CONSEQUENT),
    default_task="all",
    parameters=("support", "confidence"),
    data=TRANSACTIONS,
    shape=ResultShape(
        sides=("antecedents", "consequents"),
        divider="=>",
        has_support=True,
        measures=("confidence", "lift", "leverage", "conviction"),
        to_get_fewer="Raise the support or the confidence, set top= or max_consequent_length=",
    ),
    reference_miner="lcm",
    checking_miners=(),
    miners_share_code=True,
    find=imported_on_use("fimine.rules.find", "find_rules"),
)
