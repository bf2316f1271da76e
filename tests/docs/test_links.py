"""Every relative link in the README and the docs leads to a file, and to a heading in that file."""

import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

CODE_BLOCK = re.compile(r"^ *```.*?^ *```", re.MULTILINE | re.DOTALL)
CODE_SPAN = re.compile(r"`[^`]*`")
HEADING = re.compile(r"^#+ +(.*)", re.MULTILINE)
# The target of `[text](target)`, of an image, or of the definition `[label]: target`.
TARGET = re.compile(r"(?:\]\(|^\[[^\]\n]+\]: +)([^\s)]+)", re.MULTILINE)


def prose(page):
    return CODE_BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """The anchors that GitHub gives to a page's headings. A repeated one gets -1, -2 and so on."""
    counts = Counter(
        re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-")
        for heading in HEADING.findall(prose(page))
    )
    return {*counts, *(f"{name}-{n}" for name, count in counts.items() for n in range(1, count))}


def broken_links(page):
    broken = []
    for target in TARGET.findall(CODE_SPAN.sub("", prose(page))):
        link = urlsplit(target)
        if link.scheme or link.netloc:
            continue
        file = page.parent / unquote(link.path) if link.path else page
        if not file.exists() or (link.fragment and unquote(link.fragment) not in anchors(file)):
            broken.append(target)
    return broken


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_and_anchor_resolves(page):
    assert broken_links(page) == []


def test_links_to_missing_files_and_headings_are_found(tmp_path):
    (tmp_path / "other.md").write_text("# The shop's `top`\n## Use\n## Use\n```\n# Comment\n```\n")
    (page := tmp_path / "page.md").write_text(
        "# Here\n"
        "[a](#here) [b](other.md#the-shops-top) [c](other.md#use-1) [d](https://example.org/x)\n"
        "`[code](no.md)` [e](#gone) [f](other.md#comment) ![g](gone.png)\n"
        "[h]: gone.md\n"
    )
    assert broken_links(page) == ["#gone", "other.md#comment", "gone.png", "gone.md"]
