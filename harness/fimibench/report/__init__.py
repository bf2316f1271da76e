"""Renders reports. A report needs nothing but the stored runs."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


def render(run_dirs: Iterable[Path | str], out_dir: Path | str, **overrides: Any) -> Path:
    """Write the report of one or more runs into `out_dir`, and return the path of its HTML page.

    The keywords are `baseline` and the keys of a config's `report:` section. They override what
    the first run stored.
    """
    with _collecting_garbage_rarely():
        # Imported here, so that the command line can start without loading matplotlib.
        from fimibench.report.figures.style import SIZES, drawing_style
        from fimibench.report.folder import write_page
        from fimibench.report.loading.data import read_report_data
        from fimibench.report.sections import report_page

        report = read_report_data(run_dirs, overrides)
        size, path = SIZES[report.settings.size], Path(out_dir, "report.html")
        with drawing_style(size, report.settings):
            return write_page(report_page(report), path, size, report.settings.formats)


@contextmanager
def _collecting_garbage_rarely() -> Iterator[None]:
    """Figures have so many objects that frequent collections would take a sixth of the time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
