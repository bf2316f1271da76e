"""The cell: the unit within which contestants are measured and compared."""

from typing import Any, NamedTuple

from fimibench.store import Output, Params

ParamPairs = tuple[tuple[str, Any], ...]


def pairs(params: Params) -> ParamPairs:
    """The swept parameters of a dataset, in a form that can be hashed."""
    return tuple(sorted(params.items()))


class Cell(NamedTuple):
    """One problem on one machine. Times are compared only within a cell."""

    machine: str
    dataset: str
    params: ParamPairs
    task: str
    support: int | None
    threads: int
    output: Output
    # These follow from the fields above.
    catalog: str | None
    family: str | None
    n_rows: int | None
    max_degree: int | None

    @property
    def is_graph(self) -> bool:
        return self.support is None

    @property
    def noun(self) -> str:
        return "clique" if self.is_graph else "itemset"

    @property
    def goal(self) -> str:
        """What is listed, such as "closed itemsets"."""
        return f"{self.task} {self.noun}s"
