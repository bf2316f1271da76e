"""The table of miners. The library, the checking of configs and the tests all read it."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from fimine.errors import InputError, unknown
from fimine.search.kind import TASKS
from fimine.search.miner import Miner, Option, PythonMiner, switch

__all__ = ["Miner", "Option", "PythonMiner", "get_miner", "list_miners"]

logger = logging.getLogger("fimine")

ENTRY_POINT_GROUP = "fimine.miners"


_COMPILED = (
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
        "afopt",
        "itemsets",
        "fimine.itemsets.baselines.afopt.search",
        "prefix trees in ascending order of frequency, traversed top-down; stores its results",
        "Liu, Lu, Yu, Wang and Xiao (FIMI'03)",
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
    Miner(
        "mbe",
        "bicliques",
        "fimine.bicliques.mbe.search",
        "the tuned engine: lists of neighbours near the root, and vectors of bit masks below",
        "after AdaMBE",
        tasks=("maximal",),
        threaded=True,
    ),
    Miner(
        "suffix",
        "sequences",
        "fimine.sequences.suffix.search",
        "the tuned engine: delivery and reduction, and a mask of the items in each suffix",
        "after Uno's lecture; closed and maximal sequences as in BIDE",
        options={
            "reduce": switch("copy the suffixes without the items that have become infrequent"),
            "bitmaps": switch("where few items are left, hold those of each suffix as bits"),
        },
        threaded=True,
    ),
    Miner(
        "prefixspan",
        "sequences",
        "fimine.sequences.baselines.prefixspan",
        "pattern growth with pseudo-projection; closed and maximal sequences as in BIDE",
        "Pei et al. (ICDE 2001); Wang and Han (ICDE 2004)",
    ),
)


def _textbook(
    name: str,
    summary: str,
    source: str = "Uno's lecture",
    kind: str = "itemsets",
    tasks: tuple[str, ...] = TASKS,
) -> Miner:
    module = f"fimine.textbook.{name.replace('-', '_')}"
    return PythonMiner(f"textbook-{name}", kind, module, f"plain Python: {summary}", source, tasks)


# These are written to be read. They are slow, so nothing should choose one by default.
TEXTBOOK = (
    _textbook("backtrack", "backtracking that scans the database"),
    _textbook("down-project", "backtracking with down-projection"),
    _textbook("deliver", "backtracking with occurrence deliver"),
    _textbook("reduce", "backtracking with database reduction"),
    _textbook("apriori", "level by level, with subset pruning"),
    _textbook("eclat", "integers as bitsets"),
    _textbook("closed", "reverse search with closure and parent"),
    _textbook(
        "lcm",
        "prefix-preserving closure extension; hypercube decomposition",
        "Uno, Asai, Arimura and Uchida (FIMI'03)",
    ),
    _textbook("cliques", "backtracking with CAND", kind="cliques", tasks=("all", "maximal")),
    _textbook("maxcliq", "reverse search with C(K) and P(K)", kind="cliques", tasks=("maximal",)),
    _textbook(
        "tomita",
        "Bron–Kerbosch with pivoting",
        "Tomita, Tanaka and Takahashi (2006)",
        kind="cliques",
        tasks=("maximal",),
    ),
)
_BUILT_IN = (*_COMPILED, *TEXTBOOK)


# Miners of itemsets serve other kinds too. A maximal biclique is a closed itemset with its
# occurrences, and rules are derived from all frequent itemsets.
# For each such kind: the task for itemsets that it needs, and its own tasks.
_DERIVED_KINDS = {
    "bicliques": ("closed", ("maximal",)),
    "rules": ("all", ("all", "one-consequent")),
}


def _of_kind(kind: str, miners: Sequence[Miner]) -> list[Miner]:
    needed, tasks = _DERIVED_KINDS.get(kind, ("", ()))
    return [miner for miner in miners if miner.kind == kind] + [
        replace(miner, kind=kind, tasks=tasks)
        for miner in miners
        if miner.kind == "itemsets" and needed in miner.tasks
    ]


def list_miners(kind: str) -> list[Miner]:
    """The miners for the kind of pattern with this name: ours, then those of other packages."""
    return _of_kind(kind, (*_BUILT_IN, *_installed()))


def get_miner(kind: str, name: str) -> Miner:
    """The miner with this name. Other packages are searched only if it is not one of ours."""
    miners = {miner.name: miner for miner in _of_kind(kind, _BUILT_IN)}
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
            _check_added(miner, miners)
        except Exception as error:  # importing a module can raise anything
            cause = f"{type(error).__name__}: {error}"
            logger.warning("leaving out the miner %s = %s (%s)", entry.name, entry.value, cause)
        else:
            miners.append(miner)
    return tuple(miners[len(_BUILT_IN) :])


def _check_added(miner: object, others: list[Miner]) -> None:
    """Another package's miner needs a name of its own, and a kind and tasks that ours have."""
    if not isinstance(miner, Miner):
        raise TypeError("it is not a fimine.miners.Miner")
    if any((other.kind, other.name) == (miner.kind, miner.name) for other in others):
        raise ValueError(f"there is already a miner named {miner.name!r}")
    kinds = dict.fromkeys(ours.kind for ours in _BUILT_IN if ours.kind not in _DERIVED_KINDS)
    if miner.kind not in kinds:
        raise ValueError(unknown("kind", miner.kind, kinds))
    tasks = dict.fromkeys(task for ours in _of_kind(miner.kind, _BUILT_IN) for task in ours.tasks)
    if not miner.tasks or not set(miner.tasks) <= set(tasks):
        raise ValueError(f"its tasks must be some of {', '.join(tasks)}, not {miner.tasks!r}")
