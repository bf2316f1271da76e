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
from fimibench.report.data import ReportData
from fimibench.report.figures import layout
from fimibench.report.figures.layout import Chart
from fimibench.report.figures.style import SIZES, rc
from fimibench.report.findings import find
from fimibench.report.page import Section, Table
from fimibench.report.sections import chapters

PAGE = "report.html"
FILE_LIST = ".written"  # Lists the files of the last rendering, which the next one may remove.
OWN_FILE = re.compile(r"(figures|tables)/[\w.-]+\.\w+")

log = logging.getLogger("fimibench")


def write_report(report: ReportData, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    writer = _Writer(report)
    findings = find(report)
    with matplotlib.style.context(["default", rc(writer.size.font)]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        parts = {
            title: [writer.section(section) for section in sections if not section.is_empty]
            for title, sections in (
                {"Findings": [Section("Winners", tables=[findings.table])]} | chapters(report)
            ).items()
        }
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("fimibench.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("page.html").render(
        title=" + ".join(report.runs),
        headline=findings.sentences,
        chapters={title: sections for title, sections in parts.items() if sections},
    )
    _replace_files(folder, writer.files | {PAGE: page.encode()})
    return folder / PAGE


class _Writer:
    """Collects the files of charts and tables, and returns what the page shows of them."""

    def __init__(self, report: ReportData) -> None:
        self.formats = report.settings.formats
        self.size = SIZES[report.settings.size]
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
        figure = layout.lay_out(chart, self.size)
        images = {
            form: layout.to_bytes(figure, form) for form in dict.fromkeys(["svg", *self.formats])
        }
        self.files |= {f"{name}.{form}": images[form] for form in self.formats}
        return {
            "title": chart.title,
            "svg": base64.b64encode(images["svg"]).decode(),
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
    """Remove the files of the last rendering, so that none goes stale, and write the new ones."""
    file_list = folder / FILE_LIST
    for name in file_list.read_text("utf-8").split() if file_list.is_file() else []:
        if OWN_FILE.fullmatch(name) and not (folder / name).parent.is_symlink():
            (folder / name).unlink(missing_ok=True)
    for name, content in ({FILE_LIST: "\n".join(files).encode()} | files).items():
        path = folder / name
        path.parent.mkdir(exist_ok=True)
        # In a folder from someone else, the path may be a link, which must not be followed.
        path.unlink(missing_ok=True)
        path.write_bytes(content)
