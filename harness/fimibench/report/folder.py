"""Writes a page's folder: the HTML file, and a file for each figure and table in each format."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fimibench.report.figures import layout
from fimibench.report.figures.layout import Chart
from fimibench.report.figures.style import Size
from fimibench.report.page import Page, Section, Table
from fimibench.report.web.document import Document
from fimibench.report.writers import latex, tables

FILE_LIST = ".written"  # Lists the files of the last rendering, which the next one may remove.
OWN_FILE = re.compile(r"(figures|tables)/[\w.-]+\.\w+")


def write_page(page: Page, path: Path, size: Size, formats: Sequence[str] = ("svg",)) -> Path:
    """Write a page to `path`, and its figures and tables into folders beside it.

    Both the making of the page and this call belong under `figures.style.drawing_style`.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = _Writer(Document(page), size, formats)
    findings_table = page.findings_table
    html = writer.document.html(
        writer.table(findings_table) if findings_table and findings_table.rows else None,
        [
            (chapter, [writer.section(section) for section in sections])
            for chapter in page.chapters
            if (sections := [section for section in chapter.sections if not section.is_empty])
        ],
    )
    _replace_files(path.parent, writer.files | {path.name: html.encode()})
    return path


class _Writer:
    """Collects the files of charts and tables, and returns what the page shows of them."""

    def __init__(self, document: Document, size: Size, formats: Sequence[str]) -> None:
        self.document = document
        self.size = size
        self.formats = formats
        self.files: dict[str, bytes] = {}
        self._names: set[str] = set()

    def section(self, section: Section) -> dict[str, Any]:
        return {
            "id": self._name("", section.title),
            "title": section.title,
            "text": section.text,
            "charts": [self.chart(chart) for chart in section.charts],
            "tables": [self.table(table) for table in section.tables if table.rows],
        }

    def chart(self, chart: Chart) -> dict[str, Any]:
        name = self._name("figures/", chart.title)
        figure = layout.lay_out(chart, self.size)
        svg = layout.to_bytes(figure, "svg")
        files = {
            f"{name}.{form}": svg if form == "svg" else layout.to_bytes(figure, form)
            for form in self.formats
            if chart.has_files
        }
        self.files |= files
        linked = [file for file in files if not file.endswith(".svg")]
        return self.document.chart(chart, name, figure, svg, linked)

    def table(self, table: Table) -> dict[str, Any]:
        name = self._name("tables/", table.name)
        texts = {"csv": tables.to_csv(table), "md": tables.to_markdown(table)}
        self.files |= {f"{name}.{suffix}": text.encode() for suffix, text in texts.items()}
        parts = latex.to_latex(table, self.size.table_width)
        for number, part in enumerate(parts, 1):
            part_name = (
                name if number == 1 else self._name("tables/", f"{table.name} part {number}")
            )
            self.files[f"{part_name}.tex"] = part.encode()
        return self.document.table(table, name, texts | {"tex": "\n".join(parts)})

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
