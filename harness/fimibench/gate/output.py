"""Writes a comparison as a table for the terminal, as Markdown, and as JSON."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from fimibench.gate.judge import WORSE, WRONG, Comparison, Finding
from fimibench.gate.stats import FALSE_ALARM, MISS, Estimate
from fimibench.terminal import plain_console, plain_table
from fimibench.wording import percent, plural, printable, significant

COLUMNS = ("verdict", "cell", "base", "head", "ratio", "interval", "repeats")
UNITS = {"time": "s", "memory": "MB"}
# How a table calls each work counter. The JSON outputs use the keys.
COUNTERS = {"nodes": "nodes", "cells": "elements touched"}
MAX_OK_ROWS = 20
MAX_NOTE_LENGTH = 300


def headline(comparison: Comparison) -> str:
    """One line that says whether the gate has passed, and how many cells have each verdict."""
    result = "Failed" if comparison.has(*WRONG, *WORSE) else "Passed"
    if result == "Passed" and comparison.is_empty:
        result = "Nothing to compare"
    counts = Counter(finding.verdict for finding in comparison.findings)
    tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.items()) or "no cells"
    return f"{result}: {comparison.head} against {comparison.base}; {tally}"


def to_text(comparison: Comparison) -> str:
    console, table = plain_console(), plain_table(*COLUMNS[:2], numbers=COLUMNS[2:])
    for row in _rows(comparison):
        table.add_row(*map(printable, row))
    with console.capture() as captured:
        if table.rows:
            console.print(table, "")
        for line in [*_notes(comparison), headline(comparison)]:
            console.print(printable(line), soft_wrap=True)
    return captured.get()


def to_markdown(comparison: Comparison) -> str:
    notes = " ".join(_notes(comparison))
    return markdown_table(headline(comparison), notes, COLUMNS, list(_rows(comparison)))


def markdown_table(title: str, note: str, columns: Sequence[str], rows: list[list[str]]) -> str:
    """Return a caption, followed by a table if there are any rows."""
    # These modules import matplotlib, which a check without Markdown output does not need.
    from fimibench.report import page, tables

    text = tables.to_markdown(page.Table("", title, note, list(columns), rows))
    return text if rows else text.splitlines(keepends=True)[0]


def to_json(comparison: Comparison) -> str:
    def finite(fields: list[tuple[str, Any]]) -> dict[str, Any]:
        return {name: None if value == math.inf else value for name, value in fields}

    cells = [
        {"cell": finding.cell, "verdict": finding.verdict, "note": finding.note}
        | {name: asdict(found, dict_factory=finite) for name, found in finding.estimates.items()}
        | {name: {"base": before, "head": after} for name, (before, after) in finding.work.items()}
        for finding in comparison.findings
    ]
    sides = {"base": comparison.base, "head": comparison.head}
    summary = {"summary": headline(comparison), "notes": comparison.notes}
    return json.dumps(sides | summary | {"cells": cells}, indent=1) + "\n"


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
    # A cell that is ok and has no times has nothing to show.
    listed = set(ok_cells[:MAX_OK_ROWS])
    return [
        finding
        for finding in comparison.findings
        if finding.verdict != "ok" or (finding.estimates and finding.cell in listed)
    ]


def _rows(comparison: Comparison) -> Iterator[list[str]]:
    """A row for each cell's time, and one for each other measure whose verdict is not ok."""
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
                *(f"{after / max(before, 1):.3f}", "exact", ""),
            ]
            for name, (before, after) in finding.work.items()
            if after != before
        ]
        names = [_verdict_text(finding), finding.cell]
        for row in rows or [[""] * (len(COLUMNS) - len(names))]:
            yield [*names, *row]
            names = ["", ""]


def _interval(found: Estimate) -> str:
    return f"{found.low:.3f} to {found.high:.3f}" if math.isfinite(found.high) else "unbounded"


def _notes(comparison: Comparison) -> Iterator[str]:
    findings = comparison.findings
    for finding in findings:
        if note := " ".join(finding.note.split()):
            half = MAX_NOTE_LENGTH // 2
            short = note if len(note) <= MAX_NOTE_LENGTH else f"{note[:half]} ... {note[-half:]}"
            yield f"{finding.cell}: {short.rstrip('.')}."
    if any("undecided" in finding.verdicts for finding in findings):
        yield (
            "An undecided cell does not fail the check. Its row gives the smallest rise that its "
            "measurements could have detected."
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
    undecided = f"undecided ({reason})"
    return ", ".join(undecided if word == "undecided" else word for word in finding.verdicts)
