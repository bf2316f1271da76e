"""Writes tables as CSV, Markdown and LaTeX, escaped so that a user's text stays text."""

import csv
import io
import re
from collections.abc import Callable, Iterable

from fimibench.report.page import Table, Value
from fimibench.wording import printable, significant

LATEX = str.maketrans(
    {
        **{char: f"\\{char}" for char in "&%$#_{}"},
        # After the `\\` that ends a row, `[` and `*` would be read as its arguments.
        **{char: f"{{{char}}}" for char in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "–": "--",
        "≈": r"$\approx$",
        "≫": r"$\gg$",
    }
)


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
    header, *body = [line(map(escape_markdown, row)) for row in [table.columns, *texts(table)]]
    caption = f"**{escape_markdown(table.title)}.** {escape_markdown(table.note)}".rstrip()
    return "\n".join([caption, "", header, line(rule), *body, ""])


def to_latex(table: Table) -> str:
    """Return a `tabular` for the booktabs package, with its caption as a comment."""
    header, *body = [
        " & ".join(printable(value).translate(LATEX) for value in row) + r" \\"
        for row in [table.columns, *texts(table)]
    ]
    alignment = "".join("r" if numeric else "l" for numeric in numeric_columns(table))
    return "\n".join(
        [
            "% " + printable(f"{table.title}. {table.note}").translate(LATEX),
            rf"\begin{{tabular}}{{{alignment}}}",
            *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
            "\\end{tabular}\n",
        ]
    )


WRITERS: dict[str, Callable[[Table], str]] = {"csv": to_csv, "md": to_markdown, "tex": to_latex}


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
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
