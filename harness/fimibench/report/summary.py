"""What `fimibench run` prints: the plan of a dry run, and the summary of a finished run."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import geometric_mean, median

from rich.table import Table

from fimibench.analysis.results import CellResult, by_cell, grouped, summarize
from fimibench.analysis.runs import measurements
from fimibench.analysis.speedups import Lead, leads
from fimibench.datasets import CatalogEntry, locate
from fimibench.plan.series import Plan
from fimibench.report.findings import find
from fimibench.report.loading.data import report_data
from fimibench.store import Run
from fimibench.store.cell import Cell
from fimibench.terminal import plain_console, plain_table
from fimibench.wording import describe_row, plural, printable

# In characters: the column of result counts, the narrowest column of times, and a column's padding.
RESULTS_WIDTH, TIME_WIDTH, GAP = 14, 7, 3

ResultsByCell = dict[Cell, dict[str, CellResult]]  # The inner key is a contestant's label.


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
    """Print the times and leads for each kind of pattern, then the errors and the findings."""
    console = plain_console()
    report = report_data({run.manifest.name: run}, {})
    # The tables also list what the report hides.
    results = summarize(measurements(report.runs), report.rule)
    measure = report.measure_name
    for kind, of_kind in grouped(results, lambda result: result.cell.kind).items():
        console.print(f"\n{kind.capitalize()}: {measure} in seconds, the median of the repeats")
        cells = by_cell(of_kind)
        for table in _time_tables(cells, report.labels, console.width):
            console.print(table)
        found = leads(of_kind, run.manifest.factors)
        for label, own in grouped(found, lambda lead: lead.comparison.result.miner).items():
            console.print(
                f"\n{kind.capitalize()}: the lead of {label} in {measure}, "
                "from the shortest of the repeats"
            )
            console.print(_lead_table(own, _titles(cells)))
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
    console.print("\nFindings")
    for finding in find(report).sentences:
        console.print(f"{'!' if finding.is_warning else '-'} {printable(finding.text)}")


def _titles(cells: ResultsByCell) -> dict[Cell, str]:
    """Name each cell. The output mode is included only if some cells differ in nothing else."""
    outputs = {(str(cell), cell.output) for cell in cells}
    outputs_differ = len(outputs) > len(dict(outputs))
    return {cell: f"{cell}, {cell.output}" if outputs_differ else str(cell) for cell in cells}


def _time_tables(cells: ResultsByCell, labels: list[str], width: int) -> Iterator[Table]:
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
    dataset: str, titles: dict[Cell, str], cells: ResultsByCell, labels: list[str]
) -> Table:
    table = plain_table("cell", numbers=("results", *labels))
    table.title, table.title_justify = f"\n{dataset}", "left"
    for cell, title in titles.items():
        by_label = cells[cell]
        counts = {result.count for result in by_label.values() if result.status == "ok"}
        times = [_format_time(by_label[label]) if label in by_label else "" for label in labels]
        table.add_row(title, " or ".join(f"{count:,}" for count in counts), *times)
    return table


def _lead_table(found: list[Lead], titles: dict[Cell, str]) -> Table:
    """Compare one contestant with the baseline in each cell that has a factor.

    The ratio is the baseline's time divided by the contestant's, and the lead is that ratio divided
    by the factor.
    """
    numbers = ("baseline time", found[0].comparison.result.miner, "ratio", "factor", "lead")
    table = plain_table("cell", "baseline", numbers=numbers)
    for lead in found:
        base, own = lead.comparison.base, lead.comparison.result
        times = [_format_time(result, min) for result in (base, own)]
        ratios = _format_ratios(lead.over_reference, lead.factor) if lead.over_reference else []
        table.add_row(titles[base.cell], base.miner, *times, *ratios)
    if measured := [(lead.over_reference, lead.factor) for lead in found if lead.over_reference]:
        means = map(geometric_mean, zip(*measured, strict=True))
        title = f"geometric mean of {len(measured)} of {len(found)} cells"
        table.add_section()
        table.add_row(title, "", "", "", *_format_ratios(*means))
    return table


def _format_ratios(ratio: float, factor: float) -> list[str]:
    return [f"{ratio:.2f}", f"{factor:.2f}", f"{ratio / factor:.2f}"]


def _format_time(result: CellResult, pick: Callable[[Sequence[float]], float] = median) -> str:
    if not result.times:
        return result.status
    return "*" * (result.timed == "search") + f"{pick(result.times):.4f}"
