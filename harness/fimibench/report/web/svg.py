"""Puts matplotlib's own SVG into the page, so that no figure is drawn a second time."""

import re
from collections.abc import Callable, Mapping
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Affine2D

from fimibench.report.figures.marks import marks_of
from fimibench.report.tags import Tags

LINK = "{http://www.w3.org/1999/xlink}href"
COORDINATES = {"d", "x", "y", "width", "height", "transform"}
EXCESS_DIGITS = re.compile(r"(?<=\.\d\d)\d+")  # A hundredth of a point cannot be seen.


def inline_svg(svg: bytes, figure: Figure, prefix: str, encode: Callable[[Tags], str]) -> str:
    """Return a figure's SVG as an element of a page, with the figure's tags and tips.

    All figures of a page share one set of ids, so each id gets the figure's `prefix`.
    """
    marks = marks_of(figure)
    root = ElementTree.fromstring(svg)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.tail = None
        if len(element):
            element.text = None
        if "clip-path" in element.attrib:
            element.set("clip-path", element.attrib["clip-path"].replace("#", f"#{prefix}"))
        if element.tag != "g":
            _rewrite_attributes(element.attrib, prefix)
        elif tags := marks.tags.get(element.attrib.pop("id", "")):
            element.set("data-tags", encode(tags))
    # These are the metadata, and a style sheet that would apply to the whole page.
    del root[:2]
    *_, width, height = map(float, root.attrib["viewBox"].split())
    root.set("style", "stroke-linejoin: round")
    root.set("role", "img")

    tips = SubElement(root, "g", {"class": "tips"})
    for tip in marks.tips:
        to_fraction = figure.axes[tip.panel].transData + figure.transFigure.inverted()
        x, y = to_fraction.transform(tip.point)
        place = {"cx": f"{x * width:.1f}", "cy": f"{(1 - y) * height:.1f}", "r": "4"}
        SubElement(tips, "circle", place | {"data-tip": tip.text, "data-tags": encode(tip.tags)})
    return ElementTree.tostring(_without_plain_groups(root), encoding="unicode")


def _rewrite_attributes(attributes: dict[str, str], prefix: str) -> None:
    for name in COORDINATES & attributes.keys():
        attributes[name] = " ".join(EXCESS_DIGITS.sub("", attributes[name]).split())
    if "id" in attributes:
        attributes["id"] = prefix + attributes["id"]
    if LINK in attributes:
        attributes["href"] = attributes.pop(LINK).replace("#", f"#{prefix}")


def _without_plain_groups(parent: Element) -> Element:
    """Replace each group that has no attributes by its children, which halves their number."""
    children: list[Element] = []
    for child in map(_without_plain_groups, parent):
        children += child if child.tag == "g" and not child.attrib else [child]
    parent[:] = children
    return parent


def line_sample(line: Mapping[str, Any]) -> dict[str, str]:
    """Return the colour of a line, and the outline of its marker as an SVG path."""
    marker = MarkerStyle(line["marker"])
    outlines = marker.get_path().to_polygons(marker.get_transform() + Affine2D().scale(90, -90))
    points = " ".join(f"{x / 10:.1f} {y / 10:.1f}" for x, y in np.asarray(outlines[0]))
    return {"colour": to_hex(line["color"]), "outline": f"M {points} z"}
