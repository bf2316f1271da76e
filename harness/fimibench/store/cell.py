"""The cell: one benchmark case, within which contestants are measured and compared."""

from typing import Any, NamedTuple, Self

from fimibench.store import DatasetInfo, Output, Params, Row, Run, WorkRow
from fimine.kinds import KINDS

ParamPairs = tuple[tuple[str, Any], ...]


def pairs(params: Params) -> ParamPairs:
    """The swept parameters of a dataset, sorted by name, in a form that can be hashed."""
    return tuple(sorted(params.items()))


def describe_dataset(name: str, params: Params) -> str:
    """A dataset's name followed by its swept parameters, such as "quest rows=1000"."""
    return " ".join([name, *(f"{key}={value}" for key, value in params.items())])


class Cell(NamedTuple):
    """One benchmark case. Times are compared only within a cell."""

    dataset: str
    params: ParamPairs
    kind: str  # The name of the kind of pattern, such as "itemsets".
    task: str
    support: int | None
    threads: int
    output: Output
    machine: str = ""  # The type of machine. It is empty until the cell has been measured.
    # The remaining fields describe the dataset, so they follow from the fields above.
    catalog: str | None = None
    family: str | None = None
    n_rows: int | None = None
    max_degree: int | None = None

    @classmethod
    def from_dataset(
        cls,
        info: DatasetInfo,
        task: str,
        support: int | None,
        threads: int,
        output: Output,
        machine: str = "",
    ) -> Self:
        """The cell in which a task is measured on this dataset."""
        case = info.name, pairs(info.params), info.kind, task, support, threads, output
        return cls(*case, machine, info.catalog, info.family, info.rows, info.max_degree)

    @classmethod
    def from_row(cls, row: Row, run: Run) -> Self:
        """The cell to which a stored row belongs, on the machine that measured the row."""
        info, machine = dataset_of(row, run), str(run.machine_of(row))
        return cls.from_dataset(info, row.task, row.support, row.threads, row.output, machine)

    def __str__(self) -> str:
        """Such as "chess, closed, support 1500, 2 threads", without the output and the machine.

        The keys of the gate's files of expected values contain this text, so it must not change.
        """
        words = [describe_dataset(self.dataset, dict(self.params)), self.task]
        if self.support is not None:
            words.append(f"support {self.support}")
        if self.threads > 1:
            words.append(f"{self.threads} threads")
        return ", ".join(words)

    @property
    def is_graph(self) -> bool:
        """Whether the data is a graph, which is the type of data that has a maximum degree."""
        return "max_degree" in KINDS[self.kind].data.figures

    @property
    def noun(self) -> str:
        """The word for one pattern, such as "itemset"."""
        return KINDS[self.kind].noun

    @property
    def task_title(self) -> str:
        """The task together with the kind of pattern, such as "closed itemsets"."""
        return f"{self.task} {self.kind}"


def dataset_of(row: Row | WorkRow, run: Run) -> DatasetInfo:
    """What the run's manifest says about the dataset of a row.

    A row that was copied in from another folder may have no entry there. So that the run still
    opens, it gets an entry without a hash or a shape, of the first kind that fits the row.
    """
    for info in run.manifest.datasets:
        if info.name == row.dataset and info.params == row.params:
            return info
    has_support = row.support is not None
    kind = next(kind for kind in KINDS.values() if kind.has_support == has_support)
    return DatasetInfo(name=row.dataset, params=row.params, kind=kind.name, sha256="")
