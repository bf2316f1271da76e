"""Output for the terminal: plain tables on standard output, and progress on standard error."""

import io
import sys

from rich import box
from rich import progress as bars
from rich.console import Console
from rich.table import Table

from fimibench.store import Row
from fimibench.store.cell import Cell
from fimibench.wording import describe_row

LOG_WIDTH = 10_000  # wider than any table, so that no table is wrapped in a log


def plain_table(*columns: str, numbers: tuple[str, ...]) -> Table:
    """A table without borders. The columns in `numbers` come last and are aligned right."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold")
    for column in numbers:
        table.add_column(column, justify="right", overflow="fold")
    return table


def plain_console() -> Console:
    """A console on standard output that prints users' text as it is, never as markup."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # The locale may be unable to encode a label.
        sys.stdout.reconfigure(errors="backslashreplace")
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = LOG_WIDTH
    return console


class Progress:
    """Shows how far a run has come: as a bar on a terminal, and as plain lines in a log."""

    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._bar = bars.Progress(
            bars.BarColumn(bar_width=20),
            bars.MofNCompleteColumn(),
            bars.TimeElapsedColumn(),
            bars.TimeRemainingColumn(),
            bars.TextColumn("left  {task.description}", markup=False),
            console=self._console,
            refresh_per_second=2,
            speed_estimate_period=3600,
            transient=True,
            disable=not self._console.is_terminal,
        )
        self._task = self._bar.add_task("", start=False)

    def say(self, text: str) -> None:
        self._console.print(text, soft_wrap=True)

    def start(self, total: int, done: int) -> None:
        self._bar.reset(self._task, total=total, completed=min(done, total))
        self._bar.start()

    def measured(self, cell: Cell, row: Row, steps: int) -> None:
        """Advance the bar by `steps` for a new row. A failure counts for its remaining repeats."""
        self._bar.update(self._task, advance=steps, description=str(cell))
        if self._bar.disable or row.status not in ("ok", "skipped"):
            task = self._bar.tasks[0]
            self.say(f"[{task.completed:.0f}/{task.total}] {cell}: {describe_row(row)}")

    def advance_to(self, done: int) -> None:
        self._bar.update(self._task, completed=max(done, self._bar.tasks[0].completed))

    def close(self) -> None:
        if not self._bar.disable:
            self._bar.stop()
