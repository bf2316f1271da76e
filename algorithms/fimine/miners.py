"""The table of miners. It drives the library, the config's validation and the tests."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from importlib import import_module
from typing import Any

from fimine.errors import InputError, unknown

logger = logging.getLogger("fimine")

ITEMSET_TASKS = ("all", "closed", "maximal")
TASKS = {"itemsets": ITEMSET_TASKS, "cliques": ("all", "maximal")}
ENTRY_POINT_GROUP = "fimine.miners"


@dataclass(frozen=True)
class Option:
    default: Any
    choices: tuple[Any, ...]
    help: str


def switch(help: str, default: bool = True) -> Option:
    return Option(default, (True, False), help)


@dataclass(frozen=True)
class Miner:
    name: str
    kind: str  # "itemsets" or "cliques"
    module: str  # holds the function `search`; imported when the miner is first used
    summary: str
    source: str
    tasks: tuple[str, ...] = ITEMSET_TASKS
    options: Mapping[str, Option] = field(default_factory=dict)
    threaded: bool = False

    def __post_init__(self) -> None:
        if self.kind not in TASKS:
            raise InputError(f"{self.name}: {unknown('kind', self.kind, TASKS)}")
        if not self.tasks or not set(self.tasks) <= set(TASKS[self.kind]):
            listed = ", ".join(TASKS[self.kind])
            raise InputError(f"{self.name}: tasks must be some of {listed}, not {self.tasks!r}")

    def resolve(self, task: str, options: Mapping[str, Any]) -> dict[str, Any]:
        """Check a task and options against this miner, and fill in the defaults."""
        if task not in self.tasks:
            raise InputError(f"{self.name}: {unknown('task', task, self.tasks)}")
        for name, value in options.items():
            if name not in self.options:
                raise InputError(f"{self.name}: {unknown('option', name, self.options)}")
            choices = self.options[name].choices
            if value not in choices:
                listed = (str(choice).lower() for choice in choices)
                raise InputError(f"{self.name}: {unknown(f'value of {name}', value, listed)}")
        return {name: options.get(name, option.default) for name, option in self.options.items()}

    def load(self) -> Callable[..., Any]:
        return import_module(self.module).search


class PythonMiner(Miner):
    """A miner whose `search` is a generator in plain Python, on the ids 0, 1, ...

    For itemsets, `search(rows, min_support, task, **options)` gets a sorted list for each row,
    and yields `(ids, support)`. For cliques, `search(neighbours, task, **options)` gets a set for
    each vertex, and yields the ids of each clique.
    """

    def load(self) -> Callable[..., None]:
        from fimine.search.python_miner import search_cliques, search_itemsets

        if self.kind == "cliques":
            return partial(search_cliques, self.name, super().load())
        return partial(search_itemsets, self.name, super().load())


_BUILT_IN = (
    Miner(
        "lcm",
        "itemsets",
        "fimine.itemsets.lcm.search",
        "the tuned engine: LCM on lists, bit rows and bit columns",
        "after Uno, Kiyomi and Arimura, LCM ver. 2 (FIMI'04)",
        options={
            "reduce": switch("merge the rows of a conditional database that have become equal"),
            "bitmaps": switch("hold small or dense databases as bits"),
            "hypercube": switch("list the subsets of equal-support items without a search"),
            "prune": switch("bound the search for maximal itemsets"),
        },
        threaded=True,
    ),
    Miner(
        "backtrack",
        "itemsets",
        "fimine.itemsets.baselines.backtrack",
        "backtracking; closed and maximal itemsets by filtering",
        "Uno's lecture",
        options={
            "counting": Option(
                "intersect",
                ("scan", "intersect", "deliver"),
                "scan the database, intersect occurrence lists, or deliver occurrences",
            ),
        },
    ),
    Miner(
        "apriori",
        "itemsets",
        "fimine.itemsets.baselines.apriori",
        "level by level, with subset pruning and the candidates in a trie",
        "Agrawal and Srikant (VLDB 1994)",
    ),
    Miner(
        "eclat",
        "itemsets",
        "fimine.itemsets.baselines.eclat",
        "bitsets with AND and popcount; closed itemsets as in DCI-Closed",
        "Zaki (2000); Lucchese, Orlando and Perego (FIMI'04)",
        options={
            "diffsets": switch("keep lists of the rows that are lost, not bitsets", default=False),
            "project": switch("below a first item, keep bits only for the rows that hold it"),
        },
    ),
    Miner(
        "fpgrowth",
        "itemsets",
        "fimine.itemsets.baselines.fpgrowth",
        "prefix trees; closed and maximal itemsets by storing them, as in FPclose and FPmax",
        "Han, Pei and Yin (SIGMOD 2000); Grahne and Zhu (FIMI'03)",
    ),
    Miner(
        "lcm03",
        "itemsets",
        "fimine.itemsets.baselines.lcm03",
        "the first LCM: reverse search with no database reduction and no bounding",
        "Uno, Asai, Arimura and Uchida (FIMI'03)",
        options={
            "occurrences": Option(
                "hybrid",
                ("deliver", "diffsets", "hybrid"),
                "occurrence deliver, diffsets, or whichever looks cheaper at each node",
            ),
            "closedness": Option(
                "matrix",
                ("sweep", "matrix"),
                "check a prefix by the sweep pointer, or in the partial adjacency matrix",
            ),
            "reduce_input": switch(
                "drop infrequent items and merge equal rows before the search", default=False
            ),
        },
    ),
    Miner(
        "degeneracy",
        "cliques",
        "fimine.cliques.degeneracy.search",
        "the tuned engine: degeneracy order, local bit matrices, vector pivoting",
        "after Eppstein, Löffler and Strash (ISAAC 2010)",
        tasks=("all", "maximal"),
        threaded=True,
    ),
    Miner(
        "backtrack",
        "cliques",
        "fimine.cliques.baselines.backtrack",
        "backtracking with the set of candidates",
        "Uno's lecture",
        tasks=("all", "maximal"),
    ),
    Miner(
        "reverse_search",
        "cliques",
        "fimine.cliques.baselines.reverse_search",
        "reverse search, which stores no cliques",
        "Makino and Uno (SWAT 2004)",
        tasks=("maximal",),
    ),
    Miner(
        "tomita",
        "cliques",
        "fimine.cliques.baselines.tomita",
        "Bron–Kerbosch with pivoting",
        "Tomita, Tanaka and Takahashi (2006)",
        tasks=("maximal",),
    ),
)


def list_miners(kind: str) -> list[Miner]:
    """The miners of "itemsets" or of "cliques": ours, then those of other packages."""
    return [miner for miner in (*_BUILT_IN, *_installed()) if miner.kind == kind]


def get_miner(kind: str, name: str) -> Miner:
    """The miner of this name. Other packages are looked at only if it is none of ours."""
    miners = {miner.name: miner for miner in _BUILT_IN if miner.kind == kind}
    if name not in miners:
        miners = {miner.name: miner for miner in list_miners(kind)}
    if name not in miners:
        raise InputError(unknown("miner", name, miners))
    return miners[name]


@cache
def _installed() -> tuple[Miner, ...]:
    """The miners that other packages declare. A faulty one is left out, with a notice."""
    from importlib.metadata import entry_points

    miners = list(_BUILT_IN)
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
        try:
            miner = entry.load()
            if not isinstance(miner, Miner):
                raise TypeError("it is not a fimine.miners.Miner")
            if any((other.kind, other.name) == (miner.kind, miner.name) for other in miners):
                raise ValueError(f"there is already a miner named {miner.name!r}")
        except Exception as error:  # importing a module can raise anything
            cause = f"{type(error).__name__}: {error}"
            logger.warning("leaving out the miner %s = %s (%s)", entry.name, entry.value, cause)
        else:
            miners.append(miner)
    return tuple(miners[len(_BUILT_IN) :])
