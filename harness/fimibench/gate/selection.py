"""Picks the cells that `--only` names."""

from collections.abc import Collection

from fimibench.gate.cell_summaries import CellSummary, summary_name
from fimibench.gate.paired import PlannedCell
from fimibench.store import Manifest
from fimibench.store.cell import Cell
from fimine import InputError
from fimine.errors import unknown


def select_cells(
    sides: list[list[PlannedCell]], only: Collection[str], manifest: Manifest
) -> list[list[PlannedCell]]:
    """Keep the cells whose title is in `only`, with or without the contestant's label.

    The first words of a title, such as "chess" or "chess, closed", stand for all that begin so.
    """
    if not only:
        return sides
    titles: set[str] = set()
    used: set[str] = set()

    def is_wanted(label: str, cell: Cell) -> bool:
        title = CellSummary.empty(label, cell, manifest).title
        titles.add(f"{label}: {title}")
        names = title, f"{label}: {title}", summary_name(label, cell)
        matches = {text for text in only for name in names if _begins_with(name, text)}
        used.update(matches)
        return bool(matches)

    selected = [
        [
            (cell, data, wanted)
            for cell, data, contestants in cells
            if (wanted := [c for c in contestants if is_wanted(c.label, cell)])
        ]
        for cells in sides
    ]
    for text in sorted(set(only) - used):
        raise InputError(f"--only: {unknown('cell', text, sorted(titles))}")
    return selected


def _begins_with(name: str, words: str) -> bool:
    return name.startswith(words) and name[len(words) :][:1] in ("", ",", ":", " ")
