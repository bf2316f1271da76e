"""A search tree as indented text."""

from collections.abc import Iterator

from fimibench.report.search_tree.labels import cut_notice, label_of
from fimine.textbook.tree import Node, SearchTree


def tree_text(tree: SearchTree, details: bool) -> str:
    def lines_of(node: Node, first_indent: str, indent: str) -> Iterator[str]:
        mark, heading, lines = label_of(node, tree, details)
        if mark == "rejected":
            yield f"{first_indent}{heading} rejected: {lines[0]}"
            return
        yield first_indent + (heading if mark == "plain" else f"{heading} {mark}")
        for line in lines:
            yield f"{indent}{'│' if node.children else ' '}   {line}"
        for child in node.children:
            branch, below = ("└─ ", "   ") if child is node.children[-1] else ("├─ ", "│  ")
            yield from lines_of(child, indent + branch, indent + below)

    notice = [cut_notice(tree)] if tree.is_cut else []
    return "".join(f"{line}\n" for line in [*lines_of(tree.root, "", ""), *notice])
