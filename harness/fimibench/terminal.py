"""Tells how a run is going, on standard error: a bar on a terminal, plain lines in a log."""

from rich import progress as bars
from rich.console import Console

from fimibench.store import Row
from fimibench.wording import cell_of, describe_row


class Progress:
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

    def measured(self, row: Row, steps: int) -> None:
        """Count a row as `steps` measurements: a failure stands for its remaining repeats."""
        cell = cell_of(row)
        self._bar.update(self._task, advance=steps, description=cell)
        if self._bar.disable or row.status not in ("ok", "skipped"):
            task = self._bar.tasks[0]
            self.say(f"[{task.completed:.0f}/{task.total}] {cell}: {describe_row(row)}")

    def reach(self, done: int) -> None:
        self._bar.update(self._task, completed=max(done, self._bar.tasks[0].completed))

    def close(self) -> None:
        if not self._bar.disable:
            self._bar.stop()
