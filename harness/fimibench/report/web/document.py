"""Fills the template of the page.

A user's text reaches the page only as escaped text. The script never sees it as code or as a
selector, since a tag is written as two numbers: that of its choice and that of its value.
"""

import base64
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

import jinja2
from markupsafe import Markup, escape
from matplotlib.figure import Figure

from fimibench.report.figures.layout import Chart
from fimibench.report.figures.style import font_size
from fimibench.report.page import Best, Chapter, Page, Table, Value
from fimibench.report.tags import Tags, tags_of
from fimibench.report.web.svg import inline_svg, line_sample
from fimibench.report.writers import tables

MIN_FONT_PIXELS = 10  # A figure is scrolled rather than shrunk below this size of its type.
MAX_FONT_PIXELS = 15
MAX_UNBROKEN = 24  # A longer text in a table may be broken into lines.
DOWNLOADS = {
    "csv": ("CSV", "text/csv"),
    "md": ("Markdown", "text/markdown"),
    "tex": ("LaTeX", "text/x-tex"),
}


class Document:
    """Turns the parts of one page into the values that its template takes."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._codes = {
            (choice.name, value): f"{number}.{place}"
            for number, choice in enumerate(page.choices)
            for place, value in enumerate(choice.values)
        }
        self._figures = 0

    def html(
        self,
        findings_table: dict[str, Any] | None,
        chapters: list[tuple[Chapter, list[dict[str, Any]]]],
    ) -> str:
        templates = jinja2.Environment(
            loader=jinja2.PackageLoader("fimibench.report.web", "."),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        return templates.get_template("page.html").render(
            page=self._page,
            findings_table=findings_table,
            chapters=chapters,
            codes=self._codes,
            line_sample=line_sample,
        )

    def chart(
        self, chart: Chart, name: str, figure: Figure, svg: bytes, linked: list[str]
    ) -> dict[str, Any]:
        """`linked` are the figure's files that the page links to, but does not contain."""
        self._figures += 1
        ems = 72 * figure.get_figwidth() / font_size()
        return {
            "title": chart.title,
            "svg": Markup(inline_svg(svg, figure, f"f{self._figures}", self._encode)),
            "tags": self._encode(chart.tags),
            "wide": len(chart.panels[0]) > 1,
            "min_width": round(MIN_FONT_PIXELS * ems),
            "max_width": round(MAX_FONT_PIXELS * ems),
            "file": f"{PurePosixPath(name).name}.svg",
            "links": {PurePosixPath(file).suffix[1:].upper(): file for file in linked},
        }

    def table(self, table: Table, name: str, files: Mapping[str, str]) -> dict[str, Any]:
        """`files` has the text of the table in each format, by the format's suffix."""
        texts, numeric = tables.texts(table), tables.numeric_columns(table)
        tags = [self._encode(tags_of(column)) for column in table.columns]
        return {
            "title": table.title,
            "note": table.note,
            "tags": self._encode(table.tags),
            "columns": list(zip(table.columns, numeric, tags, strict=True)),
            "rows": [
                self._row(table.columns, shown, values, numeric)
                for shown, values in zip(texts, table.rows, strict=True)
            ],
            "characters": _width_in_characters(table.columns, texts),
            "downloads": [
                (title, f"{PurePosixPath(name).name}.{suffix}", _data_url(type_, files[suffix]))
                for suffix, (title, type_) in DOWNLOADS.items()
            ],
        }

    def _row(
        self, columns: list[str], texts: list[str], values: Sequence[Value], numeric: list[bool]
    ) -> Markup:
        tags: dict[str, str | Sequence[str]] = dict(zip(columns, texts, strict=True))
        for value in values:
            tags.update(tags_of(value))
        cells = Markup().join(map(_cell, texts, values, numeric))
        return Markup('<tr data-tags="{}">{}</tr>').format(self._encode(tags), cells)

    def _encode(self, tags: Tags) -> str:
        """Such as "0.3 1.0 1.2". A tag that is not among the page's choices is left out."""
        pairs = (
            (name, value)
            for name, values in tags.items()
            for value in ([values] if isinstance(values, str) else values)
        )
        return " ".join(self._codes[pair] for pair in pairs if pair in self._codes)


def _cell(text: str, value: Value, is_numeric: bool) -> Markup:
    classes = {"number": is_numeric, "best": isinstance(value, Best), "long": text[MAX_UNBROKEN:]}
    names = " ".join(name for name, applies in classes.items() if applies)
    attributes = f' class="{names}"' if names else ""
    if isinstance(value, int | float):
        attributes += f' data-value="{value:.9g}"'
    return Markup(f"<td{attributes}>{escape(text)}</td>")


def _width_in_characters(columns: list[str], texts: list[list[str]]) -> int:
    """Estimate the least width of a table, from which the style sheet derives its type size."""
    return sum(
        2 + min(MAX_UNBROKEN, max(map(len, [*heading.split(), *column])))
        for heading, *column in zip(columns, *texts, strict=True)
    )


def _data_url(media_type: str, text: str) -> str:
    return f"data:{media_type};charset=utf-8;base64,{base64.b64encode(text.encode()).decode()}"
