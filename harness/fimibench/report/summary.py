"""What `run` prints: the plan before, and the times and leads after."""

import io
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean, median

from rich import box
from rich.console import Console
from rich.table import Table

from fimibench.datasets import Entry, locate
from fimibench.plan.series import Plan
from fimibench.store import Factor, Row, Run, dataset_key
from fimibench.wording import cell_of, describe_row

# Wider than any table, so that a log never has one folded.
LOG_WIDTH = 10_000
RESULTS_WIDTH, TIME_WIDTH, GAP = 14, 7, 3

Cells = dict[str, dict[str, list[Row]]]  # By the cell's title, then by label.


def print_plan(plan: Plan, data_dir: Path | None) -> None:
    table = plain_table("dataset", "task", "supports", "threads", "output", "miners", numbers=())
    absent: dict[str, None] = {}
    for series in plan.series:
        source = series.source
        if isinstance(source.data, Entry) and not locate(source.data, data_dir):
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
        f"{bound}{sum(series.size for series in plan.series):,} measurements "
        f"({plan.config.repeats} of each), "
        f"within {plan.limits.time_s:g} s and {plan.limits.memory_mb:g} MB each."
    )
    if absent:
        console.print(f"To be downloaded or generated: {', '.join(absent)}.")


def print_summary(run: Run) -> None:
    console = plain_console()
    for kind in dict.fromkeys(info.kind for info in run.manifest.datasets):
        names = {info.name for info in run.manifest.datasets if info.kind == kind}
        cells = _cells([row for row in run.rows if row.dataset in names])
        labels = [info.label for info in run.manifest.contestants]
        labels = [label for label in labels if any(label in cell for cell in cells.values())]
        console.print(f"\n{kind.capitalize()}: job time in seconds, the median of the repeats")
        for table in _time_tables(cells, labels, console.width):
            console.print(table)
        for label in labels:
            if leads := _leads(cells, run.manifest.factors, label):
                console.print(f"\n{kind.capitalize()}: the lead of {label}, from the least times")
                console.print(leads)
    if any(row.timed == "search" for row in run.rows):
        console.print("* The search alone, without reading the file.")
    if run.manifest.factors:
        console.print(
            "A ratio is measured. A lead over the best program, ratio / factor, is an estimate."
        )
    for row in run.rows:
        if row.status in ("wrong", "crashed"):
            console.print(f"{cell_of(row)}: {describe_row(row)}", soft_wrap=True)
    for missing in run.manifest.missing:
        console.print(f"Left out: {missing.reason}", soft_wrap=True)


def _cells(rows: list[Row]) -> Cells:
    outputs = {(cell_of(row), row.output) for row in rows}
    outputs_differ = len(outputs) > len(dict(outputs))
    cells: Cells = defaultdict(dict)
    for row in rows:
        title = f"{cell_of(row)}, {row.output}" if outputs_differ else cell_of(row)
        cells[title].setdefault(row.miner, []).append(row)
    return cells


def _time_tables(cells: Cells, labels: list[str], width: int) -> Iterator[Table]:
    """A table for each dataset, in parts where its contestants do not fit side by side."""
    by_dataset: dict[str, Cells] = defaultdict(dict)
    for title, cell in cells.items():
        dataset = _any(cell).dataset
        by_dataset[dataset][title.removeprefix(dataset).lstrip(", ")] = cell
    for dataset, own in by_dataset.items():
        room = width - max(map(len, own)) - RESULTS_WIDTH
        part: list[str] = []
        for label in (label for label in labels if any(label in cell for cell in own.values())):
            if part and sum(max(len(one), TIME_WIDTH) + GAP for one in [*part, label]) > room:
                yield _times(dataset, own, part)
                part = []
            part.append(label)
        yield _times(dataset, own, part)


def _times(dataset: str, cells: Cells, labels: list[str]) -> Table:
    table = plain_table("cell", numbers=("results", *labels))
    table.title, table.title_justify = f"\n{dataset}", "left"
    for title, cell in cells.items():
        counts = {row.count for rows in cell.values() for row in rows if row.status == "ok"}
        shown = []
        for rows in (cell.get(label, []) for label in labels):
            times = _seconds(rows)
            failure = rows[-1].status if rows else ""
            shown.append(_time(median(times), rows[0]) if times else failure)
        table.add_row(title, " or ".join(f"{count:,}" for count in counts), *shown)
    return table


def _leads(cells: Cells, factors: list[Factor], label: str) -> Table | None:
    """For each cell with a factor: the baseline's time over `label`'s, and that over the factor."""
    by_problem = {_problem(factor): factor for factor in factors if factor.baseline != label}
    table = plain_table("cell", "baseline", numbers=("its time", label, "ratio", "factor", "lead"))
    pairs = []
    for title, cell in cells.items():
        factor = by_problem.get(_problem(_any(cell)))
        if factor is None or label not in cell or factor.baseline not in cell:
            continue
        theirs, ours = (_seconds(cell[name]) for name in (factor.baseline, label))
        if not (theirs and ours):
            statuses = (cell[name][-1].status for name in (factor.baseline, label))
            table.add_row(title, factor.baseline, *statuses)
            continue
        ratio = min(theirs) / min(ours)
        pairs.append((ratio, factor.factor))
        times = _time(min(theirs), cell[factor.baseline][0]), _time(min(ours), cell[label][0])
        table.add_row(title, factor.baseline, *times, *_ratios(ratio, factor.factor))
    if not pairs:
        return None
    means = map(geometric_mean, zip(*pairs, strict=True))
    title = f"geometric mean of {len(pairs)} of {table.row_count} cells"
    table.add_section()
    table.add_row(title, "", "", "", *_ratios(*means))
    return table


def _problem(line: Row | Factor) -> tuple[object, ...]:
    return dataset_key(line.dataset, line.params), line.task, line.support, line.output


def _ratios(ratio: float, factor: float) -> list[str]:
    return [f"{ratio:.2f}", f"{factor:.2f}", f"{ratio / factor:.2f}"]


def _seconds(rows: list[Row]) -> list[float]:
    """A contestant's times in a cell; none if any repeat failed."""
    if any(row.status != "ok" for row in rows):
        return []
    return [row.job_s for row in rows if row.job_s]


def _time(seconds: float, row: Row) -> str:
    return "*" * (row.timed == "search") + f"{seconds:.4f}"


def _any(cell: dict[str, list[Row]]) -> Row:
    return next(iter(cell.values()))[0]


def plain_table(*columns: str, numbers: tuple[str, ...]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold")
    for column in numbers:
        table.add_column(column, justify="right", overflow="fold")
    return table


def plain_console() -> Console:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A label may be beyond the locale's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = LOG_WIDTH
    return console
