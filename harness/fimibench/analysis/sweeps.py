"""Finds the sweeps of a run: groups of cells that differ along one axis and share a plot."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from fimibench.analysis.results import CellResult, grouped
from fimibench.store.cell import Cell
from fimine.kinds import KINDS

MAX_DATASETS_PER_PLOT = 12


@dataclass(frozen=True)
class Sweep:
    """Results whose cells differ only along `axis`.

    The axis is `support`, `threads`, a parameter, `max_degree`, or `dataset` for cells that are
    part of no other sweep. `fixed` has the values of the other axes; its support is a count, or
    a fraction if the count follows the number of rows.
    """

    axis: str
    fixed: dict[str, Any]
    results: list[CellResult]

    @property
    def first_cell(self) -> Cell:
        return self.results[0].cell

    def positions(self) -> dict[Cell, float]:
        """Return each cell's position on the axis, ordered from the easiest to the hardest."""
        cells = list(dict.fromkeys(result.cell for result in self.results))
        if self.axis == "dataset":
            return {cell: place for place, cell in enumerate(cells)}
        places = {cell: (cell._asdict() | dict(cell.params))[self.axis] for cell in cells}
        is_threshold = self.axis in KINDS[self.first_cell.kind].parameters
        return dict(sorted(places.items(), key=lambda p: p[1], reverse=is_threshold))

    def by_degree(self) -> "Sweep | None":
        """Return the same sweep along the graphs' maximum degree, or None if that is constant."""
        degrees = {result.cell.max_degree for result in self.results}
        if self.axis == "dataset" or None in degrees or len(degrees) < 2:
            return None
        return Sweep("max_degree", self.fixed, self.results)


def find_sweeps(results: list[CellResult]) -> list[Sweep]:
    """Return every sweep of two or more cells, then the other cells in sweeps along `dataset`."""
    datasets = grouped(
        results, lambda r: (r.cell.machine, r.cell.dataset, r.cell.task_title, r.cell.output)
    )
    sweeps = [sweep for group in datasets.values() for sweep in _sweeps_of_dataset(group)]
    swept = {result.cell for sweep in sweeps for result in sweep.results}
    return sweeps + list(_side_by_side([r for r in results if r.cell not in swept]))


def _sweeps_of_dataset(results: list[CellResult]) -> Iterator[Sweep]:
    cells = grouped(results, lambda result: result.cell)
    points = {
        cell: {"support": level, **dict(cell.params), "threads": cell.threads}
        for cell, level in _support_levels(list(cells)).items()
    }
    for axis in dict.fromkeys(axis for point in points.values() for axis in point):
        lines: dict[tuple[tuple[str, Any], ...], list[Cell]] = {}
        for cell, point in points.items():
            if isinstance(point.get(axis), int | float):
                lines.setdefault(tuple(p for p in point.items() if p[0] != axis), []).append(cell)
        for fixed, line in lines.items():
            if len({points[cell][axis] for cell in line}) > 1:
                yield Sweep(axis, dict(fixed), [result for cell in line for result in cells[cell]])


def _support_levels(cells: list[Cell]) -> dict[Cell, float | None]:
    """Return each cell's support in a form that is comparable across sizes of a dataset.

    A relative support becomes a different count at each size, so those counts are mapped back to
    one fraction. A count that occurs at every size is an absolute support and is kept.
    """
    sizes = grouped(cells, lambda cell: cell.n_rows)
    shared = set.intersection(*({cell.support for cell in group} for group in sizes.values()))
    largest_first = sorted(cells, key=lambda cell: -(cell.n_rows or 0))

    def level(cell: Cell) -> float | None:
        if cell.support is None or not cell.n_rows or cell.support in shared:
            return cell.support
        # A count c of n rows comes from a fraction in ((c - 1)/n, c/n]. The largest dataset
        # gives the narrowest interval, so its fraction stands for all that overlap it.
        low, high = (cell.support - 1) / cell.n_rows, cell.support / cell.n_rows
        return next(
            other.support / other.n_rows
            for other in largest_first
            if other.support and other.n_rows and other.support not in shared
            if (other.support - 1) / other.n_rows < high and other.support / other.n_rows > low
        )

    return {cell: level(cell) for cell in cells}


def _side_by_side(results: list[CellResult]) -> Iterator[Sweep]:
    """Group cells that belong to no sweep, so that their datasets share a plot."""
    alike = grouped(
        results, lambda r: (r.cell.machine, r.cell.task_title, r.cell.output, r.cell.threads)
    )
    for (*_, threads), group in alike.items():
        cells = list(grouped(group, lambda result: result.cell).values())
        for start in range(0, len(cells), MAX_DATASETS_PER_PLOT):
            part = [
                result for cell in cells[start : start + MAX_DATASETS_PER_PLOT] for result in cell
            ]
            yield Sweep("dataset", {"threads": threads}, part)
