"""Writes a history twice: as an HTML page with controls, and as Markdown that GitHub displays."""

from dataclasses import replace
from pathlib import Path

from fimibench.gate.git import short_commit
from fimibench.gate.history import History
from fimibench.gate.history_chart import HistoryCharts
from fimibench.gate.output import markdown_table
from fimibench.report.figures import layout
from fimibench.report.figures.layout import Chart
from fimibench.report.figures.style import SIZES, Theme, drawing_style
from fimibench.report.folder import write_page
from fimibench.report.page import Chapter, Choice, Finding, KeyEntry, Page, Section, Table
from fimibench.report.tags import Tagged
from fimibench.wording import FAILURES, plural
from fimine.files import open_output, write_all

HTML_PAGE, MARKDOWN_PAGE = "history.html", "history.md"
SIZE = SIZES["screen"]
MAX_LISTED_COMMITS = 500
KEY = (
    KeyEntry("point", "the median at one commit"),
    KeyEntry("band", "the range of the repeats, or a ratio's 80% confidence interval"),
    KeyEntry("×", "the factor of a step, or of a creep over the whole line"),
)
COLUMNS = ("change", "commits", "cell", "measure", "machine or base", "date", "subject", "ratio")


def change_rows(history: History) -> list[list[str]]:
    """A row for each failure and repair, then one for each step or creep, the largest rise first.

    The commits are written as a range that git accepts, `good..bad`. The date and the subject are
    those of the range's last commit.
    """

    def row(change: str, before: str | None, after: str, *where: str, ratio: str = "") -> list[str]:
        commits = "..".join(map(short_commit, filter(None, [before, after])))
        last = history.commits[after]
        return [change, commits, *where, last.date, last.subject, ratio]

    rows = []
    for cell in history.cells:
        for status, before, commits, repaired in cell.failures:
            rows.append(row(FAILURES[status], before, commits[0], cell.title, "", ""))
            if repaired:
                rows.append(row("repaired", commits[-1], repaired, cell.title, "", ""))
    changes = [
        (change, cell, line)
        for cell in history.cells
        for line in cell.timelines
        for change in line.changes
    ]
    for change, cell, line in sorted(changes, key=lambda found: -found[0].ratio):
        ends = line.points[change.before].commit, line.points[change.after].commit
        where = cell.title, line.measure, Tagged(line.name, machine=line.name)
        rows.append(row(change.type, *ends, *where, ratio=f"{change.ratio:.2f}"))
    return rows


def summary(history: History) -> str:
    return (
        f"{plural(len(change_rows(history)), 'change')} in {plural(len(history.cells), 'cell')} "
        f"over {plural(len(history.commits), 'commit')}"
    )


def write_pages(history: History, folder: Path) -> list[Path]:
    """Write the pages and their figures into a folder, and return the paths of the pages."""
    names = dict.fromkeys(line.name for cell in history.cells for line in cell.timelines)
    theme = Theme(list(names))
    with drawing_style(SIZE):
        maker = HistoryCharts(history.commits, theme)
        charts = [maker.chart(cell) for cell in history.cells if cell.timelines]
        html = write_page(_page(history, charts, theme), folder / HTML_PAGE, SIZE)
        return [html, _write_markdown(history, charts, folder)]


def _page(history: History, charts: list[Chart], theme: Theme) -> Page:
    findings = [Finding(f"{summary(history)}.")]
    findings += [
        Finding(
            f"{cell.title} still fails ({FAILURES[cell.failures[-1].status]}).", is_warning=True
        )
        for cell in history.cells
        if cell.failures and not cell.failures[-1].repaired
    ]
    latest = list(history.commits.values())[::-1][:MAX_LISTED_COMMITS]
    commits = Table(
        "commits",
        f"The latest {plural(len(latest), 'commit')}",
        "",
        ["commit", "date", "subject"],
        [[short_commit(commit.hash), commit.date, commit.subject] for commit in latest],
    )
    note = "The date and the subject are those of the last commit in each range."
    lines = {name: theme.line(name) for name in theme.labels}
    return Page(
        "Performance history",
        findings,
        [
            Chapter("Time and memory", [Section("Each cell over its commits", charts=charts)], KEY),
            Chapter("Commits", [Section("Measured commits", tables=[commits])]),
        ],
        [
            Choice("cell", "Cells", list(dict.fromkeys(cell.title for cell in history.cells))),
            Choice("machine", "Machines and bases", theme.labels, lines=lines),
        ],
        Table("changes", "Changes", note, list(COLUMNS), change_rows(history)),
    )


def _write_markdown(history: History, charts: list[Chart], folder: Path) -> Path:
    parts = [markdown_table(summary(history), "", COLUMNS, change_rows(history))]
    for number, chart in enumerate(charts, 1):
        figure = layout.lay_out(replace(chart, heading=chart.title), SIZE)
        with open_output(folder / f"history-{number}.svg") as file:
            write_all(file, layout.to_bytes(figure, "svg"))
        parts.append(f"![Cell {number}](history-{number}.svg)\n")
    with open_output(folder / MARKDOWN_PAGE) as file:
        write_all(file, "\n".join(parts).encode())
    return folder / MARKDOWN_PAGE
