"""The sections of a report that consist of figures."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from fimibench.analysis.ranking import ratios_to_best, scopes
from fimibench.analysis.results import grouped
from fimibench.analysis.runs import contestant_type
from fimibench.analysis.sweeps import Sweep, find_sweeps
from fimibench.report.figures import sweep_plot
from fimibench.report.figures.layout import Chart, Panel
from fimibench.report.figures.legend import (
    LegendEntries,
    failure_entries,
    miner_entries,
    miner_entry,
)
from fimibench.report.figures.profile_plot import draw_profile
from fimibench.report.figures.style import Theme
from fimibench.report.figures.sweep_plot import (
    FAILURE_LETTERS,
    MIN_PLOTTED_MB,
    Quantity,
    draw_sweep,
)
from fimibench.report.figures.work_plot import COUNTERS, ELEMENT_BYTES, draw_work
from fimibench.report.loading.data import ReportData
from fimibench.report.page import KeyEntry, Section
from fimibench.report.sections.measurements import scope_tags
from fimibench.report.tags import Tags
from fimibench.store import Run, WorkRow
from fimibench.store.cell import dataset_of, pairs
from fimibench.wording import FAILURES

MAX_GRID_ROWS = 5  # A grid with more rows would not fit on a page.
SWEEP_KEY = [
    KeyEntry("point", "A miner's median. Point at it, or tap it, for its values."),
    KeyEntry("range", "The range of the repeats."),
    KeyEntry("8.2k", "Above a plot: the number of patterns found."),
    KeyEntry("band", "The band of failures. It has no scale."),
    KeyEntry("hollow", "A time-out, in the miner's own shape and colour."),
    KeyEntry("dotted", "Leads from a miner's last time to its time-out."),
    *(
        KeyEntry(letter, f"Above a hollow marker: {FAILURES[status]}.")
        for status, letter in FAILURE_LETTERS.items()
        if letter
    ),
    KeyEntry("gap", "No value. A miner that hit a limit is not tried at lower supports."),
    KeyEntry(f"{MIN_PLOTTED_MB}", f"Memory under {MIN_PLOTTED_MB} MB is drawn at that value."),
    KeyEntry("( )", "In a legend, fimine marks this project's implementation of a method."),
    KeyEntry("+1 s", "In a legend: start-up time that the plot does not include."),
]
PROFILE_KEY = [
    KeyEntry(
        "steps",
        "A performance profile. Higher is better. Its left end shows how often the miner had the "
        "shortest time, and the gap between its right end and 100% how often it failed.",
    )
]


def datasets(report: ReportData, sweeps: list[Sweep], theme: Theme) -> list[Section]:
    """Return a section for each dataset, with plots of time and memory for each of its sweeps.

    The time per pattern is always plotted for graphs, and for other data if it is among the extras.
    The page also gets plots of the time under the other rule.
    """
    sections = []
    other_theme = replace(theme, measure=report.under_other_rule.rule.measure)
    pairs_of_sweeps = zip(sweeps, find_sweeps(report.under_other_rule.results), strict=True)
    for title, group in grouped(pairs_of_sweeps, lambda pair: _section_title(pair[0])).items():
        charts = []
        for sweep, other_sweep in group:
            other_time = sweep_plot.time(other_theme)
            other = _single_chart(other_sweep, other_time, other_theme, other_time.measure)
            charts += [
                _single_chart(sweep, sweep_plot.time(theme), theme),
                replace(other, has_files=False),
                _single_chart(sweep, sweep_plot.memory(theme), theme),
            ]
        for sweep, _ in group:
            wanted = "per_result" in report.settings.extras or sweep.first_cell.is_graph
            if wanted and sweep.axis != "threads":
                along = sweep if sweep.axis == "n" else sweep.by_degree() or sweep
                quantity = sweep_plot.per_result(theme, sweep.first_cell)
                charts.append(_single_chart(along, quantity, theme))
        sections.append(Section(title, charts=charts))
    return sections


def _section_title(sweep: Sweep) -> str:
    return "Side by side" if sweep.axis == "dataset" else sweep.first_cell.dataset


def _single_chart(sweep: Sweep, quantity: Quantity, theme: Theme, name: str = "") -> Chart:
    title = f"{sweep_plot.title(sweep, theme)}: {name or quantity.name} by {sweep.axis}"
    return _chart(title, [[sweep]], quantity, theme)


def families(sweeps: list[Sweep], theme: Theme) -> list[Section]:
    """Make a grid of support sweeps per family, with datasets as rows and tasks as columns."""
    if not theme.settings.titles:  # The panels of a grid are told apart only by their titles.
        theme = replace(theme, settings=theme.settings.model_copy(update={"titles": True}))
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
    tags: Tags = {
        "dataset": list(dict.fromkeys(result.cell.dataset for result in results)),
        "task": list(dict.fromkeys(result.cell.task for result in results)),
        "measure": quantity.measure,
    }
    return Chart(title, panels, entries, tags=tags)


def profiles(report: ReportData, theme: Theme) -> Section:
    charts = []
    for title, group in scopes(report.results).items():
        if ranked := ratios_to_best(group):
            entries = miner_entries([r for r in group if r.miner in ranked], theme, timed=True)
            panel = partial(draw_profile, results=group, theme=theme)
            charts.append(
                Chart(f"profile: {title}", [[panel]], entries, tags=scope_tags(group, report))
            )
    return Section("Performance profiles", charts=charts)


def work(report: ReportData, theme: Theme) -> Section:
    charts = []
    own = {info.label for info in report.contestants if contestant_type(info) == "builtin"}
    for name, run in report.runs.items():
        for rows in _cells_to_draw(report.work_of(run)):
            heading = _work_heading(rows[0], run) + (f" [{name}]" if len(report.runs) > 1 else "")
            draw = partial(draw_work, rows=rows, caches=run.manifest.caches, theme=theme)
            panels: list[Panel | None] = [partial(draw, counter=counter) for counter in COUNTERS]
            miners = sorted({row.miner for row in rows}, key=theme.labels.index)
            entries: LegendEntries = {}
            for miner in miners:
                entries |= miner_entry(miner, ["fimine"] if miner in own else [], theme)
            tags = {"dataset": rows[0].dataset, "task": rows[0].task}
            shown = theme.title(heading, details="work by depth", **tags)
            charts.append(Chart(f"{heading}: work by depth", [panels], entries, shown, tags))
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
