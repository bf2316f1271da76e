"""Writes tables as CSV and Markdown, escaped so that a user's text stays text."""

import csv
import io
import re
from collections.abc import Iterable

from fimibench.report.page import Best, Table, Value
from fimibench.wording import printable, significant


def texts(table: Table) -> list[list[str]]:
    """Return the table's values as a reader sees them."""
    formats = [table.formats.get(column, _number) for column in table.columns]
    return [
        [
            format_number(value) if isinstance(value, int | float) else value or ""
            for format_number, value in zip(formats, row, strict=True)
        ]
        for row in table.rows
    ]


def numeric_columns(table: Table) -> list[bool]:
    columns = zip(*table.rows, strict=True)
    return [any(isinstance(value, int | float) for value in column) for column in columns]


def to_csv(table: Table) -> str:
    buffer = io.StringIO()
    csv.writer(buffer).writerows([map(_csv_value, row) for row in [table.columns, *table.rows]])
    return buffer.getvalue()


def to_markdown(table: Table) -> str:
    def line(values: Iterable[str]) -> str:
        return f"| {' | '.join(values)} |"

    rule = ["---:" if numeric else "---" for numeric in numeric_columns(table)]
    header = line(map(escape_markdown, table.columns))
    body = [line(map(_markdown_value, *row)) for row in zip(texts(table), table.rows, strict=True)]
    caption = f"**{escape_markdown(table.title)}.** {escape_markdown(table.note)}".rstrip()
    return "\n".join([caption, "", header, line(rule), *body, ""])


def _markdown_value(text: str, value: Value) -> str:
    return f"**{text}**" if isinstance(value, Best) else escape_markdown(text)


def _number(number: float) -> str:
    return f"{number:,}" if isinstance(number, int) else significant(number, zeros=True)


def _csv_value(value: Value) -> Value:
    if isinstance(value, float):
        return f"{value:.6g}"
    # A spreadsheet would run such a text as a formula.
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def escape_markdown(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]|$~]", r"\\\g<0>", printable(text))
    # At the start of a line, "# ", "- " and "1. " would begin a heading or a list.
    escaped = re.sub(r"^( *\d*)([#+.)-]#* )", r"\1\\\2", escaped)
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
