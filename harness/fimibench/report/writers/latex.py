"""Writes a table as LaTeX that fits a given width, and needs only booktabs and graphicx.

To make a table narrower, its first column becomes subheadings, its headings are turned, and its
long texts are broken into lines. A table that is still too wide is split into blocks of columns,
and one that is too long into blocks of rows. Widths are only estimated here, so LaTeX shrinks a
block that turns out wider than its line.
"""

import re
import textwrap
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product

from fimibench.report.page import Best, Table
from fimibench.report.writers.tables import numeric_columns, texts
from fimibench.wording import printable

# Lengths are in points.
FONT_SIZE, LINE_HEIGHT, COLUMN_GAP = 8, 9.5, 5
MAX_SHRINKING = 1.08  # A block may be this much too wide, so its type is at least 7.4 points.
MAX_LINES = 46  # of one file, which leaves room for a caption on the smallest usual page
RULE_LINES = 2.5  # the height of a block's three rules and of the space below it
MAX_LINES_OF_VALUE = 24
LINE_LENGTHS = (60, 40, 28, 20, 16)  # in characters: the lengths at which to try breaking texts
SUBHEADING_LENGTH, TURNED_LENGTH = 48, 20  # characters in a line
MAX_KEY_COLUMNS = 4

GREEK = "alpha beta gamma delta epsilon theta kappa mu pi rho sigma tau phi omega".split()  # noqa: SIM905
SYMBOLS = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    # After the `\\` that ends a row, `[` and `*` would be read as its arguments.
    **{char: f"{{{char}}}" for char in "[]*"},
    **{unicodedata.lookup(f"greek small letter {name}"): f"$\\{name}$" for name in GREEK},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "–": r"\textendash{}",
    "…": r"\dots{}",
    "≈": r"$\approx$",
    "≫": r"$\gg$",
    "×": r"$\times$",
    "µ": r"$\mu$",
    "λ": r"$\lambda$",
}
LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=')(?=')|(?<=[`!?])(?=`)|(?<=,)(?=,)")
# The Latin letters that pdflatex can set without a package for font encodings.
LATIN = re.compile("[ßæÆøØœŒłŁ]|[a-zA-Z][\u0300-\u0308\u030a-\u030c\u0327]")


@dataclass(frozen=True)
class Column:
    """A column whose heading and values are broken into lines."""

    heading: list[str]
    values: list[list[str]]
    bold: list[bool]
    is_numeric: bool
    is_turned: bool

    @cached_property
    def width(self) -> float:
        heading = LINE_HEIGHT * len(self.heading) if self.is_turned else _width(self.heading)
        return COLUMN_GAP + max(heading, *map(_width, self.values))

    @property
    def heading_lines(self) -> float:
        return _width(self.heading) / LINE_HEIGHT if self.is_turned else len(self.heading)


@dataclass(frozen=True)
class Layout:
    blocks: list[list[Column]]
    subheadings: list[list[str]]  # For each row, the lines that name its group, or none.

    @property
    def width(self) -> float:
        return max(sum(column.width for column in block) - COLUMN_GAP for block in self.blocks)

    def subheading(self, row: int, first_row: int) -> list[str]:
        """Return the lines that stand above a row, in a block that starts with `first_row`."""
        is_new = row == first_row or self.subheadings[row] != self.subheadings[row - 1]
        return self.subheadings[row] if is_new else []


def to_latex(table: Table, inches: float) -> list[str]:
    """Return the parts of a table, each of which fits on a page. The caption is a comment."""
    layout = _choose_layout(table, 72.27 * inches * MAX_SHRINKING)
    parts: list[list[str]] = [[]]
    free = float(MAX_LINES)
    for columns in layout.blocks:
        for rows, lines in _split_rows(columns, layout):
            if parts[-1] and lines > free:
                parts.append([])
                free = MAX_LINES
            parts[-1].append(_block(columns, rows, layout))
            free -= lines
    return [_part(table, blocks, n, len(parts)) for n, blocks in enumerate(parts, 1)]


@lru_cache(maxsize=2**14)
def escape(text: str) -> str:
    escaped = "".join(SYMBOLS.get(char) or _letter(char) for char in printable(text))
    return LIGATURE.sub("{}", escaped)


def _letter(char: str) -> str:
    if char.isascii() or LATIN.fullmatch(unicodedata.normalize("NFD", char)):
        return char
    # XeLaTeX and LuaLaTeX take any character. pdflatex would stop, so it prints the code.
    return rf"{{\ifdefined\Umathchar {char}\else[U+{ord(char):04X}]\fi}}"


def _width(lines: list[str]) -> float:
    return max(map(_line_width, lines), default=0)


@lru_cache(maxsize=2**14)
def _line_width(line: str) -> float:
    narrow = sum(map(line.count, " .,:;'()[]-fijlrt"))
    wide = sum(char.isupper() or char in "mw%×+=<>&#" for char in line)
    return FONT_SIZE * (0.54 * len(line) - 0.2 * narrow + 0.26 * wide)


def _count_key_columns(headings: list[str], rows: list[list[str]]) -> int:
    """Return the number of leading columns that tell the rows apart. Every block repeats them."""
    counts = range(1, min(MAX_KEY_COLUMNS, len(rows[0]) - 1) + 1)
    distinct = {count: len({tuple(row[:count]) for row in rows}) for count in counts}
    # Ranks may tell the rows apart too, but a reader needs the miner's name.
    named = [count for count in counts if headings[count - 1] == "miner"]
    return max([max(distinct, key=distinct.__getitem__, default=1), *named])


def _choose_layout(table: Table, width: float) -> Layout:
    """Return the fewest blocks that fit, with as few changes to the table as that allows."""
    shown = texts(table)
    keys = _count_key_columns(table.columns, shown)
    subheadings = [_wrap(f"{table.columns[0]}: {row[0]}", SUBHEADING_LENGTH) for row in shown]
    layouts = []
    for line_length, turned in product(LINE_LENGTHS, (False, True)):
        columns = list(_columns(table, shown, line_length, turned))
        layouts.append(Layout(_split_columns(columns, keys, width), [[] for _ in shown]))
        if keys > 1:
            layouts.append(Layout(_split_columns(columns[1:], keys - 1, width), subheadings))
        if any(len(layout.blocks) == 1 and layout.width <= width for layout in layouts[-2:]):
            break
    return min(layouts, key=lambda layout: (max(layout.width, width), len(layout.blocks)))


def _columns(
    table: Table, shown: list[list[str]], line_length: int, turned: bool
) -> Iterator[Column]:
    for place, is_numeric in enumerate(numeric_columns(table)):
        values = [_wrap(row[place], line_length) for row in shown]
        longest = max(len(line) for lines in values for line in lines)
        words = printable(table.columns[place]).split()
        longest_word = min(line_length, max(map(len, words), default=1))
        is_turned = turned and longest_word > longest + 1
        yield Column(
            heading=_wrap(
                " ".join(words), TURNED_LENGTH if is_turned else max(longest, longest_word)
            ),
            values=values,
            bold=[isinstance(row[place], Best) for row in table.rows],
            is_numeric=is_numeric,
            is_turned=is_turned,
        )


def _wrap(text: str, length: int) -> list[str]:
    if len(text) <= length:
        return [text]
    return textwrap.wrap(
        printable(text),
        length,
        break_on_hyphens=False,
        max_lines=MAX_LINES_OF_VALUE,
        placeholder="…",
    ) or [""]


def _split_columns(columns: list[Column], keys: int, width: float) -> list[list[Column]]:
    blocks = [columns[:keys]]
    room = free = width + COLUMN_GAP - sum(column.width for column in columns[:keys])
    for column in columns[keys:]:
        if column.width > free and blocks[-1][keys:]:
            blocks.append(columns[:keys])
            free = room
        blocks[-1].append(column)
        free -= column.width
    return blocks


def _split_rows(columns: list[Column], layout: Layout) -> Iterator[tuple[range, float]]:
    """Yield ranges of rows that fit on a page, each with its height in lines."""
    lines = head = RULE_LINES + max(column.heading_lines for column in columns)
    start, count = 0, len(columns[0].values)
    for row in range(count):
        height = max(len(column.values[row]) for column in columns)
        if row > start and lines + height + len(layout.subheading(row, start)) > MAX_LINES:
            yield range(start, row), lines
            start, lines = row, head
        lines += height + len(layout.subheading(row, start))
    yield range(start, count), lines


def _block(columns: list[Column], rows: range, layout: Layout) -> str:
    headings = [
        rf"\rotatebox{{90}}{{{_stack(column.heading, 'l', 't')}}}"
        if column.is_turned
        else _stack(column.heading, _alignment(column), "b")
        for column in columns
    ]
    body = []
    for row in rows:
        for line in layout.subheading(row, rows.start):
            body.append(rf"\multicolumn{{{len(columns)}}}{{@{{}}l}}{{\emph{{{escape(line)}}}}} \\")
        body.append(" & ".join(_value(column, row) for column in columns) + r" \\")
    return "\n".join(
        [
            r"\par\smallskip\noindent",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{@{{}}{''.join(map(_alignment, columns))}@{{}}}}",
            *(r"\toprule", " & ".join(headings) + r" \\", r"\midrule", *body, r"\bottomrule"),
            r"\end{tabular}}\par",
        ]
    )


def _alignment(column: Column) -> str:
    return "r" if column.is_numeric else "l"


def _value(column: Column, row: int) -> str:
    text = _stack(column.values[row], _alignment(column), "t")
    return rf"\textbf{{{text}}}" if column.bold[row] else text


def _stack(lines: list[str], alignment: str, position: str) -> str:
    text = r"\\".join(map(escape, lines))
    if len(lines) == 1:
        return text
    return rf"\begin{{tabular}}[{position}]{{@{{}}{alignment}@{{}}}}{text}\end{{tabular}}"


def _part(table: Table, blocks: list[str], number: int, parts: int) -> str:
    return "\n".join(
        [
            "% " + escape(f"{table.title}. {table.note}"),
            rf"\begingroup\fontsize{{{FONT_SIZE}}}{{{LINE_HEIGHT}}}\selectfont"
            rf"\setlength{{\tabcolsep}}{{{COLUMN_GAP / 2:g}pt}}",
            *blocks,
            *([rf"\noindent Part {number} of {parts}.\par"] if parts > 1 else []),
            "\\endgroup\n",
        ]
    )
