"""Which figures a report has."""

from collections.abc import Iterator
from functools import partial

from fimibench.analysis.ranking import ratios_to_best
from fimibench.analysis.results import Result, grouped
from fimibench.analysis.runs import kind_of
from fimibench.analysis.sweeps import Sweep
from fimibench.report.figures import sweep_plot
from fimibench.report.figures.legend import failure_keys, miner_keys
from fimibench.report.figures.profile_plot import draw_profile
from fimibench.report.figures.style import Look
from fimibench.report.figures.sweep_plot import LEAST_MB, Quantity, draw_sweep
from fimibench.report.figures.work_plot import CELL_BYTES, COUNTERS, draw_work
from fimibench.report.page import Chart, Panel, Section
from fimibench.report.subject import Subject
from fimibench.store import WorkRow
from fimibench.store.cell import pairs

MOST_ROWS = 5  # of a grid, so that it fits on a page
READING = (
    "Points are medians, and bars span the repeats. The row of numbers above a plot counts the "
    "results. Failures stand in the shaded band; a miner is not tried below the support at which "
    f"it ran out of time or memory. Memory under {LEAST_MB} MB is drawn at {LEAST_MB} MB."
)


def datasets(sweeps: list[Sweep], look: Look, per_result: bool) -> list[Section]:
    """Each sweep on its own: time, memory and, for graphs or on request, time per result."""
    sections: list[Section] = []
    titled = grouped(sweeps, lambda s: "Side by side" if s.axis == "dataset" else s.first.dataset)
    for title, group in titled.items():
        quantities = sweep_plot.time(look), sweep_plot.memory(look)
        plots = [(sweep, quantity) for sweep in group for quantity in quantities]
        for sweep in group:
            if sweep.axis != "threads" and (per_result or sweep.first.is_graph):
                along = sweep if sweep.axis == "n" else sweep.by_degree() or sweep
                plots.append((along, sweep_plot.per_result(look, sweep.first)))
        charts = [
            _chart(f"{sweep_plot.title(s, look)}: {q.name} by {s.axis}", [[s]], q, look)
            for s, q in plots
        ]
        sections.append(Section(title, "" if sections else READING, charts))
    return sections


def families(sweeps: list[Sweep], look: Look) -> list[Section]:
    """The sweeps of support as a grid for each family: a row a dataset, a column a task."""
    sections = []
    in_family = [sweep for sweep in sweeps if sweep.axis == "support" and sweep.first.family]
    for family, group in grouped(in_family, lambda sweep: str(sweep.first.family)).items():
        tasks = list(dict.fromkeys(sweep.first.task for sweep in group))
        rows = grouped(group, lambda s: s.first._replace(task="", support=0)).values()
        grid = [[{s.first.task: s for s in row}.get(task) for task in tasks] for row in rows]
        charts = [
            _chart(f"{family}: {quantity.name}", grid[start : start + MOST_ROWS], quantity, look)
            for quantity in (sweep_plot.time(look), sweep_plot.memory(look))
            for start in range(0, len(grid), MOST_ROWS)
        ]
        sections.append(
            Section(f"{family[:1].upper()}{family[1:]} data", charts=charts if group[1:] else [])
        )
    return sections


def _chart(title: str, grid: list[list[Sweep | None]], quantity: Quantity, look: Look) -> Chart:
    sweeps = [sweep for row in grid for sweep in row if sweep]
    results = [result for sweep in sweeps for result in sweep.results]
    keys = miner_keys(results, look, timed=quantity.name != "memory")
    keys |= failure_keys(result for sweep in sweeps for result in sweep_plot.failures(sweep))
    draw = partial(draw_sweep, quantity=quantity, look=look)
    panels: list[list[Panel | None]] = [
        [partial(draw, sweep=sweep) if sweep else None for sweep in row] for row in grid
    ]
    return Chart(title, panels, keys)


def profiles(results: list[Result], look: Look) -> Section:
    charts = []
    for goal, group in grouped(results, lambda result: result.cell.goal).items():
        if ranked := ratios_to_best(group):
            keys = miner_keys([r for r in group if r.miner in ranked], look, timed=True)
            panel = partial(draw_profile, results=group, look=look)
            charts.append(Chart(f"profile: {goal}", [[panel]], keys))
    text = (
        "Higher is better. At the left edge a line shows how often the miner was the fastest; "
        "what it lacks of 100% at the right edge are its failures."
    )
    return Section("Performance profiles", text, charts)


def work(subject: Subject, look: Look) -> Section:
    charts = []
    own = {who.label for who in subject.contestants if kind_of(who) == "builtin"}
    for name, run in subject.runs.items():
        for rows in _problems_to_draw([row for row in run.work if row.miner in subject.shown]):
            heading = _work_heading(rows[0]) + (f" [{name}]" if len(subject.runs) > 1 else "")
            draw = partial(draw_work, rows=rows, caches=run.manifest.caches, look=look)
            panels: list[Panel | None] = [partial(draw, counter=counter) for counter in COUNTERS]
            miners = sorted({row.miner for row in rows}, key=look.labels.index)
            keys = {f"{m} (fimine)" if m in own else m: look.line(m) for m in miners}
            charts.append(Chart(f"{heading}: work by depth", [panels], keys, heading))
    text = (
        "Counted in a pass that is not timed, and the same on any machine. A cell here is an item "
        "of a row or a word of a bitmap, so cells per node measure the database at that depth. "
        f"Dotted lines show how many cells of {CELL_BYTES} bytes fit into each cache."
    )
    return Section("Work by depth", text, charts)


def _problems_to_draw(work: list[WorkRow]) -> Iterator[list[WorkRow]]:
    """For each dataset and task: the problem that most miners finished, and the hardest one."""

    def least_nodes(problem: list[WorkRow]) -> int:
        return min(sum(row.nodes) for row in problem)

    for rows in grouped(work, lambda row: (row.dataset, row.task)).values():
        problems = grouped(rows, lambda row: (pairs(row.params), row.support)).values()
        fullest = max(problems, key=lambda problem: (len(problem), least_nodes(problem)))
        hardest = max(problems, key=least_nodes)
        yield from [fullest] if hardest is fullest else [fullest, hardest]


def _work_heading(row: WorkRow) -> str:
    goal = f"{row.task} itemsets, support {row.support}" if row.support else f"{row.task} cliques"
    return ", ".join([f"{row.dataset}: {goal}", *(f"{k}={v}" for k, v in row.params.items())])
