"""The words for the nodes of a search tree, which the text and the figure share."""

from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from fimibench.wording import printable
from fimine.data.names import format_name
from fimine.textbook.steps import Pattern, Rejection
from fimine.textbook.tree import MAX_NODES, Node, SearchTree

MAX_LISTED = 12  # of the members of a set or the rows of a database; the others are counted

Mark = Literal["plain", "closed", "maximal", "rejected"]


class Label(NamedTuple):
    mark: Mark
    heading: str  # the pattern, and its support if it has one
    lines: list[str]  # the reason for a rejection, or the details of a visit


def label_of(node: Node, tree: SearchTree, details: bool) -> Label:
    def braces(pattern: Pattern) -> str:
        names = [printable(format_name(tree.names[member])) for member in sorted(pattern)]
        return f"{{{', '.join(_shortened(names))}}}" if names else "∅"

    step = node.step
    if isinstance(step, Rejection):
        return Label(
            "rejected", braces(step.pattern), [step.reason.format(*map(braces, step.sets))]
        )

    heading = braces(step.pattern)
    if step.free:
        heading += f" + any of {braces(step.free)}"
    if step.support:
        heading += f" ({step.support:,})"
    mark: Mark = "maximal" if node.is_maximal else "closed" if node.is_closed else "plain"
    lines: Iterable[str] = []
    if details and step.database is not None:
        lines = _shortened([f"{weight:,} × {braces(T)}" for T, weight in step.database.items()])
    elif details and step.vertices is not None:
        lines = (f"{name} = {braces(vertices)}" for name, vertices in step.vertices.items())
    elif details and node.occurrences is not None:
        lines = [f"Occ = {{{', '.join(_shortened(node.occurrences))}}}"]
    return Label(mark, heading, list(lines))


def cut_notice(tree: SearchTree) -> str:
    way_out = "--max-nodes shows more" if tree.size < MAX_NODES else "use a smaller input"
    return f"The tree is cut after the search's first {tree.size:,} nodes; {way_out}."


def _shortened(words: Collection[str]) -> list[str]:
    if len(words) <= MAX_LISTED:
        return list(words)
    return [*list(words)[: MAX_LISTED - 1], f"and {len(words) - MAX_LISTED + 1:,} more"]
