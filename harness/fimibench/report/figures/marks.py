"""What a page knows of a figure beyond its drawing: the tags of its artists, and its tips.

A tip is the text that appears when the pointer is near a point.
"""

from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakKeyDictionary

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fimibench.report.tags import Tags
from fimibench.wording import printable


class Tip(NamedTuple):
    panel: int  # the index of its axes in the figure
    point: tuple[float, float]  # in the coordinates of the data
    text: str
    tags: Tags


@dataclass
class Marks:
    tags: dict[str, Tags] = field(default_factory=dict)  # by the id of an artist's SVG group
    tips: list[Tip] = field(default_factory=list)


_marks: WeakKeyDictionary[Figure, Marks] = WeakKeyDictionary()


def marks_of(figure: Figure) -> Marks:
    return _marks.setdefault(figure, Marks())


def tag(*artists: Artist, **tags: str) -> None:
    """Tag artists that are already part of a figure, as in `tag(*ax.plot(...), miner="lcm")`."""
    for artist in artists:
        known = marks_of(_figure_of(artist)).tags
        group_id = f"{artist.get_gid() or 'mark'}-{len(known)}"
        artist.set_gid(group_id)
        known[group_id] = tags


def add_tip(ax: Axes, x: float, y: float, *lines: str, **tags: str) -> None:
    figure = _figure_of(ax)
    text = "\n".join(printable(line) for line in lines if line)
    marks_of(figure).tips.append(Tip(figure.axes.index(ax), (x, y), text, tags))


def _figure_of(artist: Artist) -> Figure:
    figure = artist.get_figure(root=True)
    assert isinstance(figure, Figure)
    return figure
