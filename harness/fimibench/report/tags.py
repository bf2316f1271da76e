"""Tags say what a part of a page is about, so that the reader can choose which parts to see.

A tag has the name of one of the page's choices and one of its values, as in `miner="lcm"`.
"""

from collections.abc import Mapping, Sequence
from typing import Self

# With several values for one name, a part is shown as long as any of them is chosen.
Tags = Mapping[str, str | Sequence[str]]


class Tagged(str):
    """A text with tags: a value in a table, a column's heading, or an entry of a legend."""

    tags: Mapping[str, str]

    def __new__(cls, text: str, **tags: str) -> Self:
        tagged = super().__new__(cls, text)
        tagged.tags = tags
        return tagged


def tags_of(value: object) -> Mapping[str, str]:
    return value.tags if isinstance(value, Tagged) else {}
