"""One line on a terminal that tells how a long search is going."""

from collections.abc import Callable
from decimal import Decimal
from time import monotonic
from typing import IO, Self

DELAY = 1.0  # seconds before the line first shows
_PERIOD = 0.25


def format_count(count: int) -> str:
    """
    >>> format_count(1234567), format_count(2**2000)
    ('1,234,567', '1.15e+602')
    """
    return f"{count:,}" if count < 10**15 else f"{Decimal(count):.2e}"


class ProgressLine:
    """Draws the line, and wipes it at the end of the block."""

    def __init__(self, terminal: IO[str]) -> None:
        self._terminal, self._start = terminal, monotonic()
        self._due = self._start + DELAY
        self._shown, self._state = "", (0, 0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._shown:
            self._draw("")

    def show(self, n_flushes: int, count: Callable[[], int]) -> None:
        """Nothing is drawn while the search stands still, as when it waits for a pager."""
        if (now := monotonic()) < self._due:
            return
        self._due = now + _PERIOD
        before, self._state = self._state, (n_flushes, count())
        if before != self._state:
            found, seconds = format_count(self._state[1]), now - self._start
            self._draw(f"searching: {found} results after {seconds:.0f} s (Ctrl-C stops)")

    def _draw(self, line: str) -> None:
        self._terminal.write(f"\r{line:{len(self._shown)}}\r")
        self._terminal.flush()
        self._shown = line
