"""Write a report's folder: the HTML page, and a file for each figure and table in each format."""

import base64
import logging
import re
import warnings
from pathlib import Path
from typing import Any

import jinja2
import matplotlib.style

from fimibench.report import tables
from fimibench.report.figures import layout as figures
from fimibench.report.figures.style import SIZES, rc
from fimibench.report.page import Chart, Section, Table
from fimibench.report.sections import chapters, headline
from fimibench.report.subject import Subject

PAGE = "report.html"
LEDGER = ".written"  # the files of the last rendering, which the next one may remove
OWN_FILE = re.compile(r"(figures|tables)/[\w.-]+\.\w+")

log = logging.getLogger("fimibench")


def write_report(subject: Subject, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    writer = _Writer(subject)
    with matplotlib.style.context(["default", rc(writer.size.font)]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        parts = {
            title: [writer.section(section) for section in sections if not section.is_empty]
            for title, sections in chapters(subject).items()
        }
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("fimibench.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("page.html").render(
        title=" + ".join(subject.runs),
        headline=headline(subject),
        chapters={title: sections for title, sections in parts.items() if sections},
    )
    _replace_files(folder, writer.files | {PAGE: page.encode()})
    return folder / PAGE


class _Writer:
    """Collects the files of charts and tables, and returns what the page shows of them."""

    def __init__(self, subject: Subject) -> None:
        self.formats = subject.settings.formats
        self.size = SIZES[subject.settings.size]
        self.files: dict[str, bytes] = {}
        self._names: set[str] = set()

    def section(self, section: Section) -> dict[str, Any]:
        return {
            "id": self._name("", section.title),
            "title": section.title,
            "text": section.text,
            "charts": [self._chart(chart) for chart in section.charts],
            "tables": [self._table(table) for table in section.tables if table.rows],
        }

    def _chart(self, chart: Chart) -> dict[str, Any]:
        name = self._name("figures/", chart.title)
        figure = figures.lay_out(chart, self.size)
        printed = {
            form: figures.to_bytes(figure, form) for form in dict.fromkeys(["svg", *self.formats])
        }
        self.files |= {f"{name}.{form}": printed[form] for form in self.formats}
        return {
            "title": chart.title,
            "svg": base64.b64encode(printed["svg"]).decode(),
            "wide": len(chart.panels[0]) > 1,
            "file": f"{name}.{'|'.join(self.formats)}" if self.formats else "",
        }

    def _table(self, table: Table) -> dict[str, Any]:
        name = self._name("tables/", table.name)
        for suffix, write in tables.WRITERS.items():
            self.files[f"{name}.{suffix}"] = write(table).encode()
        rows = zip(tables.texts(table), table.rows, strict=True)
        return {
            "title": table.title,
            "note": table.note,
            "columns": list(zip(table.columns, tables.numeric_columns(table), strict=True)),
            "rows": [list(zip(shown, values, strict=True)) for shown, values in rows],
            "file": f"{name}.{'|'.join(tables.WRITERS)}",
        }

    def _name(self, prefix: str, title: str) -> str:
        """Return a new name that is safe in a shell, a URL, LaTeX and any file system."""
        slug = re.sub(r"[^a-z0-9]+", "-", title.lower())[:120].strip("-") or "untitled"
        name, number = prefix + slug, 1
        while name in self._names:
            number += 1
            name = f"{prefix}{slug}-{number}"
        self._names.add(name)
        return name


def _replace_files(folder: Path, files: dict[str, bytes]) -> None:
    """Write the files, and remove those of the last rendering, so that no stale figure is left."""
    ledger = folder / LEDGER
    for name in ledger.read_text("utf-8").split() if ledger.is_file() else []:
        if OWN_FILE.fullmatch(name) and not (folder / name).parent.is_symlink():
            (folder / name).unlink(missing_ok=True)
    for name, content in ({LEDGER: "\n".join(files).encode()} | files).items():
        path = folder / name
        path.parent.mkdir(exist_ok=True)
        path.unlink(missing_ok=True)  # never write through a link in someone else's folder
        path.write_bytes(content)
