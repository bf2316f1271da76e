"""A search tree as a figure. It grows from left to right, so that long labels have room.

All lengths are in points, and y runs downwards.
"""

import logging
import warnings
from dataclasses import dataclass
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyBboxPatch
from matplotlib.textpath import text_to_path

from fimibench.report.figures.layout import to_bytes
from fimibench.report.figures.style import COLOURS, GREY, rc
from fimibench.report.search_tree.labels import Label, Mark, cut_notice, label_of
from fimibench.wording import printable
from fimine.textbook.tree import Node, SearchTree

log = logging.getLogger("fimibench")

FONT, SMALL_FONT = 9, 7.5
LINE_HEIGHT = 1.3  # in units of the font size
PADDING, ROW_GAP, COLUMN_GAP, MARGIN = 3.5, 4, 22, 6
CAPTION_HEIGHT = 2 * FONT
KEY_TITLE = "Key:"
DPI, MAX_PIXELS = 300, 8000  # a large PNG gets a lower resolution

# The marks differ in more than their colours, so that they survive printing in grey.
_ACCENT, _DASHED = COLOURS[0], (0, (3, 2))
BOXES: dict[Mark, dict[str, Any]] = {
    "plain": {"facecolor": "white", "edgecolor": GREY, "linewidth": 0.6},
    "closed": {"facecolor": (_ACCENT, 0.15), "edgecolor": _ACCENT, "linewidth": 1.4},
    "maximal": {"facecolor": _ACCENT, "edgecolor": _ACCENT, "linewidth": 1.4},
    "rejected": {"facecolor": "white", "edgecolor": GREY, "linewidth": 0.6, "linestyle": _DASHED},
}
TEXT_COLOURS: dict[Mark, str] = {"maximal": "white", "rejected": GREY}


@dataclass
class Box:
    label: Label
    depth: int
    width: float
    height: float
    parent: "Box | None" = None
    left: float = 0
    top: float = 0


def tree_figure(tree: SearchTree, title: str, details: bool, format: str) -> bytes:
    styles: list[Any] = ["default", rc(FONT)]
    with matplotlib.style.context(styles), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph")
        content = to_bytes(_lay_out(tree, title, details), format)
    # An SVG file holds text, for which the viewer finds a font.
    if format != "svg" and any(str(warning.message).startswith("Glyph") for warning in caught):
        log.warning("the font lacks some characters of the names; an .svg file can show them")
    return content


def _lay_out(tree: SearchTree, title: str, details: bool) -> Figure:
    boxes = _boxes(tree.root, tree, details)
    captions: list[tuple[float, str]] = [(MARGIN, printable(title))]
    bottom = _place(boxes, top=MARGIN + CAPTION_HEIGHT)
    if key := _key({box.label.mark for box in boxes}, top=bottom + FONT):
        captions.append((key[0].top + PADDING / 2, KEY_TITLE))
        boxes, bottom = boxes + key, key[0].top + key[0].height
    if tree.is_cut:
        captions.append((bottom + ROW_GAP, cut_notice(tree)))
        bottom += CAPTION_HEIGHT

    rights = [box.left + box.width for box in boxes]
    rights += [MARGIN + _width(text, FONT) for _, text in captions]
    figure, ax = _canvas(max(rights) + MARGIN, bottom + MARGIN)
    for top, text in captions:
        ax.text(MARGIN, top + FONT, text)
    for box in boxes:
        _draw(ax, box)
    return figure


def _width(text: str, size: float) -> float:
    font = FontProperties(size=size)
    return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0])


def _box(label: Label, depth: int = 0, parent: Box | None = None) -> Box:
    widths = [_width(label.heading, FONT), *(_width(line, SMALL_FONT) for line in label.lines)]
    height = LINE_HEIGHT * (FONT + SMALL_FONT * len(label.lines))
    return Box(label, depth, max(widths) + 2 * PADDING, height + PADDING, parent)


def _boxes(node: Node, tree: SearchTree, details: bool, parent: Box | None = None) -> list[Box]:
    """The boxes of a subtree, in preorder."""
    box = _box(label_of(node, tree, details), parent.depth + 1 if parent else 0, parent)
    return [box, *(below for child in node.children for below in _boxes(child, tree, details, box))]


def _place(boxes: list[Box], top: float) -> float:
    """Give each depth a column, and put a first child level with its parent. Return the bottom."""
    left: float = MARGIN
    for depth in range(max(box.depth for box in boxes) + 1):
        column = [box for box in boxes if box.depth == depth]
        for box in column:
            box.left = left
        left += max(box.width for box in column) + COLUMN_GAP

    bottom, previous = top, None
    for box in boxes:
        if box.parent is not previous:
            top = bottom + ROW_GAP
        box.top, bottom, previous = top, max(bottom, top + box.height), box
    return bottom


def _key(marks: set[Mark], top: float) -> list[Box]:
    boxes = [_box(Label(mark, mark, [])) for mark in BOXES if mark in marks - {"plain"}]
    left = MARGIN + _width(KEY_TITLE, FONT) + 2 * ROW_GAP
    for box in boxes:
        box.left, box.top = left, top
        left += box.width + 2 * ROW_GAP
    return boxes


def _canvas(width: float, height: float) -> tuple[Figure, Axes]:
    dpi = min(DPI, 72 * MAX_PIXELS / max(width, height))
    figure = Figure((width / 72, height / 72), dpi=dpi)
    ax = figure.add_axes((0, 0, 1, 1))
    ax.set(xlim=(0, width), ylim=(height, 0))
    ax.set_axis_off()
    return figure, ax


def _draw(ax: Axes, box: Box) -> None:
    mark, heading, lines = box.label
    corner = box.left, box.top
    rounded = "round,pad=0,rounding_size=2.5"
    ax.add_artist(FancyBboxPatch(corner, box.width, box.height, rounded, zorder=2, **BOXES[mark]))
    y, colour = box.top + PADDING / 2, TEXT_COLOURS.get(mark, "black")
    for size, text in [(FONT, heading), *((SMALL_FONT, line) for line in lines)]:
        ax.text(box.left + PADDING, y + size, text, size=size, color=colour)
        y += LINE_HEIGHT * size

    if parent := box.parent:
        level = (PADDING + LINE_HEIGHT * FONT) / 2  # the middle of the heading
        bend = box.left - COLUMN_GAP / 2
        xs = [parent.left + parent.width, bend, bend, box.left]
        ys = [parent.top + level] * 2 + [box.top + level] * 2
        dashes = _DASHED if mark == "rejected" else "-"
        ax.plot(xs, ys, color=GREY, linewidth=0.6, linestyle=dashes, zorder=1)
