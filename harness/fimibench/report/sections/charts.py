"""The sections of a report that consist of figures."""

from collections.abc import Iterator
from functools import partial

from fimibench.analysis.ranking import ratios_to_best, scopes
from fimibench.analysis.results import CellResult, grouped
from fimibench.analysis.runs import contestant_type
from fimibench.analysis.sweeps import Sweep
from fimibench.report.data import ReportData
from fimibench.report.figures import sweep_plot
from fimibench.report.figures.layout import Chart, Panel
from fimibench.report.figures.legend import failure_entries, miner_entries
from fimibench.report.figures.profile_plot import draw_profile
from fimibench.report.figures.style import Theme
from fimibench.report.figures.sweep_plot import MIN_PLOTTED_MB, Quantity, draw_sweep
from fimibench.report.figures.work_plot import COUNTERS, ELEMENT_BYTES, draw_work
from fimibench.report.page import Section
from fimibench.store import Run, WorkRow
from fimibench.store.cell import dataset_of, pairs

MAX_GRID_ROWS = 5  # A grid with more rows would not fit on a page.
HOW_TO_READ = (
    "Points are medians, and bars show the range of the repeats. The numbers above a plot say "
    "how many patterns were found. Failures are drawn in the shaded band. Once a miner runs out "
    f"of time or memory, it is not tried at lower supports. Memory under {MIN_PLOTTED_MB} MB is "
    f"drawn at {MIN_PLOTTED_MB} MB."
)


def datasets(sweeps: list[Sweep], theme: Theme, per_result: bool) -> list[Section]:
    """Return a section for each dataset, with plots of time and memory for each of its sweeps.

    The time per pattern is always plotted for graphs, and for other data if `per_result` is set.
    """
    sections: list[Section] = []
    titled = grouped(
        sweeps, lambda s: "Side by side" if s.axis == "dataset" else s.first_cell.dataset
    )
    for title, group in titled.items():
        quantities = sweep_plot.time(theme), sweep_plot.memory(theme)
        plots = [(sweep, quantity) for sweep in group for quantity in quantities]
        for sweep in group:
            if sweep.axis != "threads" and (per_result or sweep.first_cell.is_graph):
                along = sweep if sweep.axis == "n" else sweep.by_degree() or sweep
                plots.append((along, sweep_plot.per_result(theme, sweep.first_cell)))
        charts = [
            _chart(f"{sweep_plot.title(s, theme)}: {q.name} by {s.axis}", [[s]], q, theme)
            for s, q in plots
        ]
        sections.append(Section(title, "" if sections else HOW_TO_READ, charts))
    return sections


def families(sweeps: list[Sweep], theme: Theme) -> list[Section]:
    """Make a grid of support sweeps per family, with datasets as rows and tasks as columns."""
    sections = []
    in_family = [sweep for sweep in sweeps if sweep.axis == "support" and sweep.first_cell.family]
    for family, group in grouped(in_family, lambda sweep: str(sweep.first_cell.family)).items():
        tasks = list(dict.fromkeys(sweep.first_cell.task for sweep in group))
        rows = grouped(group, lambda s: s.first_cell._replace(task="", support=0)).values()
        grid = [[{s.first_cell.task: s for s in row}.get(task) for task in tasks] for row in rows]
        charts = [
            _chart(
                f"{family}: {quantity.name}", grid[start : start + MAX_GRID_ROWS], quantity, theme
            )
            for quantity in (sweep_plot.time(theme), sweep_plot.memory(theme))
            for start in range(0, len(grid), MAX_GRID_ROWS)
        ]
        sections.append(
            Section(f"{family[:1].upper()}{family[1:]} data", charts=charts if group[1:] else [])
        )
    return sections


def _chart(title: str, grid: list[list[Sweep | None]], quantity: Quantity, theme: Theme) -> Chart:
    sweeps = [sweep for row in grid for sweep in row if sweep]
    results = [result for sweep in sweeps for result in sweep.results]
    entries = miner_entries(results, theme, timed=quantity.name != "memory")
    entries |= failure_entries(result for sweep in sweeps for result in sweep_plot.failures(sweep))
    draw = partial(draw_sweep, quantity=quantity, theme=theme)
    panels: list[list[Panel | None]] = [
        [partial(draw, sweep=sweep) if sweep else None for sweep in row] for row in grid
    ]
    return Chart(title, panels, entries)


def profiles(results: list[CellResult], theme: Theme) -> Section:
    charts = []
    for title, group in scopes(results).items():
        if ranked := ratios_to_best(group):
            entries = miner_entries([r for r in group if r.miner in ranked], theme, timed=True)
            panel = partial(draw_profile, results=group, theme=theme)
            charts.append(Chart(f"profile: {title}", [[panel]], entries))
    text = (
        "Higher is better. The left end of a line shows how often the miner was the fastest. The "
        "gap between its right end and 100% is the share of cells in which the miner failed."
    )
    return Section("Performance profiles", text, charts)


def work(report: ReportData, theme: Theme) -> Section:
    charts = []
    own = {info.label for info in report.contestants if contestant_type(info) == "builtin"}
    for name, run in report.runs.items():
        for rows in _cells_to_draw([row for row in run.work if row.miner in report.shown]):
            heading = _work_heading(rows[0], run) + (f" [{name}]" if len(report.runs) > 1 else "")
            draw = partial(draw_work, rows=rows, caches=run.manifest.caches, theme=theme)
            panels: list[Panel | None] = [partial(draw, counter=counter) for counter in COUNTERS]
            miners = sorted({row.miner for row in rows}, key=theme.labels.index)
            entries = {f"{m} (fimine)" if m in own else m: theme.line(m) for m in miners}
            charts.append(Chart(f"{heading}: work by depth", [panels], entries, heading))
    text = (
        "The work is counted in a separate, untimed pass, and is the same on every machine. An "
        "element is an item of a row or a word of a bitmap, so the elements per node measure the "
        "size of the database at that depth. Dotted lines show how many elements of "
        f"{ELEMENT_BYTES} bytes fit into each cache."
    )
    return Section("Work by depth", text, charts)


def _cells_to_draw(work: list[WorkRow]) -> Iterator[list[WorkRow]]:
    """For each dataset and task, pick the cell that most miners finished and the hardest cell."""

    def min_nodes(cell: list[WorkRow]) -> int:
        return min(sum(row.nodes) for row in cell)

    for rows in grouped(work, lambda row: (row.dataset, row.task)).values():
        cells = grouped(rows, lambda row: (pairs(row.params), row.support)).values()
        most_finished = max(cells, key=lambda cell: (len(cell), min_nodes(cell)))
        hardest = max(cells, key=min_nodes)
        yield from [hardest] if hardest is most_finished else [most_finished, hardest]


def _work_heading(row: WorkRow, run: Run) -> str:
    parts = [f"{row.dataset}: {row.task} {dataset_of(row, run).kind}"]
    if row.support:
        parts.append(f"support {row.support}")
    return ", ".join([*parts, *(f"{key}={value}" for key, value in row.params.items())])
