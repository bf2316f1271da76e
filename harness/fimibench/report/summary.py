"""What `fimibench run` prints: the plan of a dry run, and the summary of a finished run."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean, median

from rich.table import Table

from fimibench.datasets import CatalogEntry, locate
from fimibench.plan.series import Plan
from fimibench.store import Factor, Row, Run
from fimibench.store.cell import Cell, pairs
from fimibench.terminal import plain_console, plain_table
from fimibench.wording import describe_row, plural

# In characters: the column of result counts, the narrowest column of times, and a column's padding.
RESULTS_WIDTH, TIME_WIDTH, GAP = 14, 7, 3

RowsByCell = dict[Cell, dict[str, list[Row]]]  # The inner key is a contestant's label.


def print_plan(plan: Plan, data_dir: Path | None) -> None:
    table = plain_table("dataset", "task", "supports", "threads", "output", "miners", numbers=())
    absent: dict[str, None] = {}
    for series in plan.series:
        source = series.source
        if isinstance(source.data, CatalogEntry) and not locate(source.data, data_dir):
            absent[source.name] = None
        table.add_row(
            str(source),
            series.task,
            "auto" if series.auto else " ".join(map(str, series.supports)),
            " ".join(map(str, series.threads)),
            series.output,
            ", ".join(contestant.label for contestant in series.contestants),
        )
    console = plain_console()
    console.print(table)
    bound = "At least " if any(series.auto for series in plan.series) else ""
    console.print(
        f"{bound}{sum(series.n_measurements for series in plan.series):,} measurements "
        f"({plural(plan.config.repeats, 'repeat')} of each miner in each cell). "
        f"Each is limited to {plan.limits.time_s:g} s and {plan.limits.memory_mb:g} MB."
    )
    if absent:
        console.print(f"These datasets will be downloaded or generated: {', '.join(absent)}.")


def print_summary(run: Run) -> None:
    """Print the times and leads for each kind of pattern, then the errors and what was left out."""
    console = plain_console()
    all_cells: RowsByCell = defaultdict(dict)
    for row in run.rows:
        all_cells[Cell.from_row(row, run)].setdefault(row.miner, []).append(row)
    labels = [info.label for info in run.manifest.contestants]
    for kind in dict.fromkeys(info.kind for info in run.manifest.datasets):
        cells = {cell: rows for cell, rows in all_cells.items() if cell.kind == kind}
        console.print(f"\n{kind.capitalize()}: job time in seconds, the median of the repeats")
        for table in _time_tables(cells, labels, console.width):
            console.print(table)
        for label in labels:
            if leads := _lead_table(cells, run.manifest.factors, label):
                console.print(
                    f"\n{kind.capitalize()}: the lead of {label}, from the shortest of the repeats"
                )
                console.print(leads)
    if any(row.timed == "search" for row in run.rows):
        console.print("* This time covers only the search, without reading the file.")
    if run.manifest.factors:
        console.print(
            "The ratio is measured. The lead over the best known program is an estimate: "
            "the ratio divided by the factor."
        )
    for row in run.rows:
        if row.status in ("wrong", "crashed"):
            console.print(f"{Cell.from_row(row, run)}: {describe_row(row)}", soft_wrap=True)
    for missing in run.manifest.missing:
        console.print(f"Left out: {missing.reason}", soft_wrap=True)


def _titles(cells: RowsByCell) -> dict[Cell, str]:
    """Name each cell. The output mode is included only if some cells differ in nothing else."""
    outputs = {(str(cell), cell.output) for cell in cells}
    outputs_differ = len(outputs) > len(dict(outputs))
    return {cell: f"{cell}, {cell.output}" if outputs_differ else str(cell) for cell in cells}


def _time_tables(cells: RowsByCell, labels: list[str], width: int) -> Iterator[Table]:
    """Yield a table for each dataset, split into several if its contestants exceed the width."""
    by_dataset: dict[str, dict[Cell, str]] = defaultdict(dict)
    for cell, title in _titles(cells).items():
        by_dataset[cell.dataset][cell] = title.removeprefix(cell.dataset).lstrip(", ")
    for dataset, titles in by_dataset.items():
        room = width - max(map(len, titles.values())) - RESULTS_WIDTH
        part: list[str] = []
        for label in (label for label in labels if any(label in cells[cell] for cell in titles)):
            if part and sum(max(len(one), TIME_WIDTH) + GAP for one in [*part, label]) > room:
                yield _time_table(dataset, titles, cells, part)
                part = []
            part.append(label)
        yield _time_table(dataset, titles, cells, part)


def _time_table(
    dataset: str, titles: dict[Cell, str], cells: RowsByCell, labels: list[str]
) -> Table:
    table = plain_table("cell", numbers=("results", *labels))
    table.title, table.title_justify = f"\n{dataset}", "left"
    for cell, title in titles.items():
        by_label = cells[cell]
        counts = {row.count for rows in by_label.values() for row in rows if row.status == "ok"}
        shown = []
        for rows in (by_label.get(label, []) for label in labels):
            times = _seconds(rows)
            failure = rows[-1].status if rows else ""
            shown.append(_format_time(median(times), rows[0]) if times else failure)
        table.add_row(title, " or ".join(f"{count:,}" for count in counts), *shown)
    return table


def _lead_table(cells: RowsByCell, factors: list[Factor], label: str) -> Table | None:
    """Compare one contestant with the baseline in each cell that has a factor.

    The ratio is the baseline's time divided by the contestant's, and the lead is that ratio divided
    by the factor. There is no table if the two finished no such cell.
    """
    by_case = {
        (f.dataset, pairs(f.params), f.task, f.support, f.output): f
        for f in factors
        if f.baseline != label
    }
    numbers = ("baseline time", label, "ratio", "factor", "lead")
    table = plain_table("cell", "baseline", numbers=numbers)
    measured = []
    for cell, title in _titles(cells).items():
        factor = by_case.get((cell.dataset, cell.params, cell.task, cell.support, cell.output))
        if factor is None or label not in cells[cell] or factor.baseline not in cells[cell]:
            continue
        base_rows, own_rows = cells[cell][factor.baseline], cells[cell][label]
        base, own = _seconds(base_rows), _seconds(own_rows)
        if not (base and own):
            table.add_row(title, factor.baseline, base_rows[-1].status, own_rows[-1].status)
            continue
        ratio = min(base) / min(own)
        measured.append((ratio, factor.factor))
        times = _format_time(min(base), base_rows[0]), _format_time(min(own), own_rows[0])
        table.add_row(title, factor.baseline, *times, *_format_ratios(ratio, factor.factor))
    if not measured:
        return None
    means = map(geometric_mean, zip(*measured, strict=True))
    title = f"geometric mean of {len(measured)} of {table.row_count} cells"
    table.add_section()
    table.add_row(title, "", "", "", *_format_ratios(*means))
    return table


def _format_ratios(ratio: float, factor: float) -> list[str]:
    return [f"{ratio:.2f}", f"{factor:.2f}", f"{ratio / factor:.2f}"]


def _seconds(rows: list[Row]) -> list[float]:
    """Return a contestant's times in a cell, or an empty list if any repeat failed."""
    if any(row.status != "ok" for row in rows):
        return []
    return [row.job_s for row in rows if row.job_s]


def _format_time(seconds: float, row: Row) -> str:
    return "*" * (row.timed == "search") + f"{seconds:.4f}"
