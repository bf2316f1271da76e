"""The table of the kinds of pattern. A new kind is a folder with a descriptor, and a row here."""

from fimine.bicliques.kind import BICLIQUES
from fimine.cliques.kind import CLIQUES
from fimine.itemsets.kind import ITEMSETS
from fimine.rules.kind import RULES
from fimine.search.kind import Kind
from fimine.sequences.kind import SEQUENCES

KINDS: dict[str, Kind] = {
    kind.name: kind for kind in (ITEMSETS, CLIQUES, BICLIQUES, RULES, SEQUENCES)
}
ALL_TASKS = tuple(dict.fromkeys(task for kind in KINDS.values() for task in kind.tasks))
