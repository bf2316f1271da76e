"""Renders reports. A report needs nothing but the stored runs."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any


def render(run_dirs: Iterable[Path | str], out_dir: Path | str, **overrides: Any) -> Path:
    """Write the report of one or more runs into `out_dir`, and return the path of its HTML page.

    The keywords are `baseline` and the keys of a config's `report:` section. They override what
    the first run stored.
    """
    # Imported here, so that the command line can start without loading matplotlib.
    from fimibench.report.data import read_report_data
    from fimibench.report.folder import write_report

    return write_report(read_report_data(run_dirs, overrides), Path(out_dir))
