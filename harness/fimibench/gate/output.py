"""Writes a comparison as a table for the terminal, as Markdown, and as JSON."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from fimibench.gate.cell_summaries import INSTRUCTIONS
from fimibench.gate.explanations import COUNTERS, sentences, title_in
from fimibench.gate.findings import Comparison, Finding
from fimibench.gate.stats import FALSE_ALARM, MISS, Estimate
from fimibench.report.page import Table
from fimibench.report.writers import tables
from fimibench.report.writers.tables import escape_markdown
from fimibench.terminal import plain_console, plain_table
from fimibench.wording import percent, plural, printable, significant

COLUMNS = ("verdict", "cell", "base", "head", "ratio", "interval", "repeats")
PROFILE_COLUMNS = ("where", "base", "head", "rise")
UNITS = {"time": "s", "memory": "MB"}
MAX_OK_ROWS = 20
REPRODUCE = "To reproduce this, run:"


def headline(comparison: Comparison) -> str:
    """One line that says whether the gate has passed, and how many cells have each verdict."""
    counts = Counter(finding.verdict for finding in comparison.findings)
    tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.items()) or "no cells"
    return f"{comparison.result}: {comparison.head} against {comparison.base}; {tally}"


def to_text(comparison: Comparison) -> str:
    """The details come first, so that what has happened stays on the screen."""
    blocks = [
        text_table(COLUMNS, 2, list(_rows(comparison))),
        _lines(_notes(comparison)),
        *(
            _lines([f"{title}. {note}".rstrip()]) + text_table(PROFILE_COLUMNS, 1, rows)
            for title, note, rows in _profiles(comparison)
        ),
        _lines(sentences(comparison)),
        _lines(comparison.advice),
        _lines([REPRODUCE, f"  {comparison.command}"]) if comparison.command else "",
        _lines([headline(comparison)]),
    ]
    return "\n".join(filter(None, blocks))


def text_table(columns: Sequence[str], n_texts: int, rows: list[list[str]]) -> str:
    """A table whose first columns hold text and the others numbers, or nothing without rows."""
    table = plain_table(*columns[:n_texts], numbers=tuple(columns[n_texts:]))
    for row in rows:
        table.add_row(*map(printable, row))
    console = plain_console()
    with console.capture() as captured:
        console.print(table)
    return captured.get() if rows else ""


def _lines(texts: Iterable[str]) -> str:
    return "".join(f"{printable(text)}\n" for text in texts)


def to_markdown(comparison: Comparison) -> str:
    """What has happened comes first, since a reader begins at the top."""
    rows, notes = list(_rows(comparison)), " ".join(_notes(comparison))
    blocks = [
        f"**{escape_markdown(headline(comparison))}.**\n",
        "".join(f"- {escape_markdown(sentence)}\n" for sentence in sentences(comparison)),
        *(f"{escape_markdown(advice)}\n" for advice in comparison.advice),
        _code_block(comparison.build_output),
        f"{REPRODUCE}\n\n{_code_block(comparison.command)}" if comparison.command else "",
        *(
            markdown_table(title, note, PROFILE_COLUMNS, rises)
            for title, note, rises in _profiles(comparison)
        ),
        markdown_table("The cells", notes, COLUMNS, rows) if rows else "",
        f"{escape_markdown(notes)}\n" if notes and not rows else "",
    ]
    return "\n".join(filter(None, blocks))


def markdown_table(title: str, note: str, columns: Sequence[str], rows: list[list[str]]) -> str:
    """Return a caption, followed by a table if there are any rows."""
    text = tables.to_markdown(Table("", title, note, list(columns), rows))
    return text if rows else text.splitlines(keepends=True)[0]


def _code_block(text: str) -> str:
    """The fence is longer than any row of backticks in the text, so the text cannot end it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{_lines(text.splitlines())}{fence}\n" if text else ""


def to_json(comparison: Comparison) -> str:
    def finite(fields: list[tuple[str, Any]]) -> dict[str, Any]:
        return {name: None if value == math.inf else value for name, value in fields}

    keys = "cell", "title", "verdict", "note", "inconclusive", "answer_id"
    cells = [
        {key: getattr(finding, key) for key in keys}
        | {name: asdict(found, dict_factory=finite) for name, found in finding.estimates.items()}
        | {name: {"base": before, "head": after} for name, (before, after) in finding.work.items()}
        | ({"profile": asdict(finding.profile)} if finding.profile else {})
        for finding in comparison.findings
    ]
    content = {
        "base": comparison.base,
        "head": comparison.head,
        "summary": headline(comparison),
        "notes": [*comparison.advice, *comparison.notes],
        "command": comparison.command,
        "build_output": comparison.build_output,
        "cells": cells,
    }
    return json.dumps(content, indent=1) + "\n"


def to_benchmark_json(comparison: Comparison) -> str:
    """The head's values, for github-action-benchmark's tool `customSmallerIsBetter`."""
    entries = []
    for finding in sorted(comparison.findings, key=lambda finding: finding.cell):
        entries += [
            {
                "name": f"{finding.cell} ({measure})",
                "unit": UNITS[measure],
                "value": found.head,
                "extra": f"{found.ratio:.3f} times {comparison.base}: {_interval(found)}",
            }
            for measure, found in finding.estimates.items()
        ]
        entries += [
            {"name": f"{finding.cell} ({counter})", "unit": counter, "value": after}
            for counter, (_, after) in finding.work.items()
        ]
    return json.dumps(entries, indent=1) + "\n"


def _shown_findings(comparison: Comparison) -> list[Finding]:
    """Every finding that is not ok, and the first few of those that are."""
    ok_cells = [finding.cell for finding in comparison.findings if finding.verdict == "ok"]
    # A cell that is ok and has no times or instructions has nothing to show.
    listed = set(ok_cells[:MAX_OK_ROWS])
    return [
        finding
        for finding in comparison.findings
        if finding.verdict != "ok"
        or (finding.cell in listed and (finding.estimates or INSTRUCTIONS in finding.work))
    ]


def _rows(comparison: Comparison) -> Iterator[list[str]]:
    """A row for each cell's time or instructions, and for each other measure that changed."""
    for finding in _shown_findings(comparison):
        rows = [
            [
                *(f"{significant(x, zeros=True)} {UNITS[measure]}" for x in (e.base, e.head)),
                *(f"{e.ratio:.3f}", _interval(e), str(e.repeats)),
            ]
            for measure, e in finding.estimates.items()
            if measure == "time" or e.verdict != "ok"
        ]
        rows += [
            [
                *(f"{count:,} {COUNTERS[name]}" for count in (before, after)),
                *(f"{after / max(before, 1):.3f}", "counted", ""),
            ]
            for name, (before, after) in finding.work.items()
            if name == INSTRUCTIONS or after != before
        ]
        names = [_verdict_text(finding), finding.full_title]
        for row in rows or [[""] * (len(COLUMNS) - len(names))]:
            yield [*names, *row]
            names = ["", ""]


def _profiles(comparison: Comparison) -> Iterator[tuple[str, str, list[list[str]]]]:
    """The title, the note and the rows of each cell's profile."""
    for finding in comparison.findings:
        if profile := finding.profile:
            rows = [
                [cost.name, *map(_amount, (cost.base, cost.head, cost.head - cost.base))]
                for cost in profile.rises
            ]
            unit = f", in {profile.unit}" if rows else ""
            yield (
                f"Where the cost of {title_in(comparison, finding)} rose{unit}",
                profile.note,
                rows,
            )


def _amount(cost: float) -> str:
    return f"{cost:,}" if isinstance(cost, int) else significant(cost, zeros=True)


def _interval(found: Estimate) -> str:
    return f"{found.low:.3f} to {found.high:.3f}" if math.isfinite(found.high) else "unbounded"


def _notes(comparison: Comparison) -> Iterator[str]:
    findings = comparison.findings
    if any(finding.verdict == "undecided" and not finding.inconclusive for finding in findings):
        yield (
            "An undecided cell passes if its estimate is below the threshold. Its row gives the "
            "smallest rise that its measurements could have detected."
        )
    if any(finding.estimates for finding in findings):
        if hidden := len(findings) - len(_shown_findings(comparison)):
            yield f"The table leaves out {plural(hidden, 'more cell')} with the verdict ok."
        yield (
            "Where time or memory has changed, the interval is wide enough to keep the risk of a "
            f"false alarm in any cell at {percent(FALSE_ALARM)}. The other rows show "
            f"{percent(1 - 2 * MISS)} confidence intervals."
        )
    yield from comparison.notes


def _verdict_text(finding: Finding) -> str:
    """List the verdicts. With "undecided" goes the smallest rise that could have been detected."""
    detectable = [
        f"{measure} +{percent(found.detectable - 1, 2)}"
        for measure, found in finding.estimates.items()
        if found.verdict == "undecided" and math.isfinite(found.detectable)
    ]
    reason = f"could only detect {', '.join(detectable)}" if detectable else "too few repeats"
    undecided = f"undecided ({reason})" if finding.estimates else "undecided"
    return ", ".join(undecided if word == "undecided" else word for word in finding.verdicts)
