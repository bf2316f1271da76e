"""A comparison as a table for the terminal, as Markdown, and as JSON."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from fimibench.gate.judge import WORSE, WRONG, Comparison, Finding
from fimibench.gate.stats import FALSE_ALARM, MISS, Estimate
from fimibench.report.summary import plain_console, plain_table
from fimibench.wording import percent, plural, printable, significant

COLUMNS = ("verdict", "cell", "base", "head", "ratio", "interval", "repeats")
UNITS = {"time": "s", "memory": "MB"}
MOST_FINE_ROWS = 20
NOTE_CHARACTERS = 300


def headline(comparison: Comparison) -> str:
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
    """A caption and, if there are rows, their table."""
    # These load matplotlib, which a check has no other use for.
    from fimibench.report import page, tables

    text = tables.to_markdown(page.Table("", title, note, list(columns), rows))
    return text if rows else text.splitlines(keepends=True)[0]


def to_json(comparison: Comparison) -> str:
    def finite(fields: list[tuple[str, Any]]) -> dict[str, Any]:
        return {name: None if value == math.inf else value for name, value in fields}

    cells = [
        {"cell": finding.cell, "verdict": finding.verdict, "note": finding.note}
        | {name: asdict(found, dict_factory=finite) for name, found in finding.estimates.items()}
        | {name: {"base": then, "head": now} for name, (then, now) in finding.work.items()}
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
            {"name": f"{finding.cell} ({counter})", "unit": counter, "value": now}
            for counter, (_, now) in finding.work.items()
        ]
    return json.dumps(entries, indent=1) + "\n"


def _shown(comparison: Comparison) -> list[Finding]:
    fine = [finding.cell for finding in comparison.findings if finding.verdict == "ok"]
    # Without times, a row that is fine has nothing to show.
    listed = set(fine[:MOST_FINE_ROWS])
    return [
        finding
        for finding in comparison.findings
        if finding.verdict != "ok" or (finding.estimates and finding.cell in listed)
    ]


def _rows(comparison: Comparison) -> Iterator[list[str]]:
    """A row for each cell's time, and one for each other measure that is not just fine."""
    for finding in _shown(comparison):
        rows = [
            [
                *(f"{significant(x, zeros=True)} {UNITS[measure]}" for x in (e.base, e.head)),
                *(f"{e.ratio:.3f}", _interval(e), str(e.repeats)),
            ]
            for measure, e in finding.estimates.items()
            if measure == "time" or e.verdict != "ok"
        ]
        rows += [
            [f"{then:,} {name}", f"{now:,} {name}", f"{now / max(then, 1):.3f}", "exact", ""]
            for name, (then, now) in finding.work.items()
            if now != then
        ]
        names = [_verdicts(finding), finding.cell]
        for row in rows or [[""] * (len(COLUMNS) - len(names))]:
            yield [*names, *row]
            names = ["", ""]


def _interval(found: Estimate) -> str:
    return f"{found.low:.3f} to {found.high:.3f}" if math.isfinite(found.high) else "unbounded"


def _notes(comparison: Comparison) -> Iterator[str]:
    findings = comparison.findings
    for finding in findings:
        if note := " ".join(finding.note.split()):
            half = NOTE_CHARACTERS // 2
            short = note if len(note) <= NOTE_CHARACTERS else f"{note[:half]} ... {note[-half:]}"
            yield f"{finding.cell}: {short.rstrip('.')}."
    if any("undecided" in finding.verdicts for finding in findings):
        yield "An undecided cell does not fail; it says the smallest rise that could be seen."
    if any(finding.estimates for finding in findings):
        if hidden := len(findings) - len(_shown(comparison)):
            yield f"Not shown: {plural(hidden, 'cell')} more, all ok."
        yield (
            f"A change has its interval for {percent(FALSE_ALARM)} of false alarms over all cells; "
            f"any other row has its {percent(1 - 2 * MISS)} interval."
        )
    yield from comparison.notes


def _verdicts(finding: Finding) -> str:
    """An undecided cell says which rise would have been seen."""
    sights = [
        f"{measure} +{percent(found.detectable - 1, 2)}"
        for measure, found in finding.estimates.items()
        if found.verdict == "undecided" and math.isfinite(found.detectable)
    ]
    undecided = f"undecided (sees {', '.join(sights)})" if sights else "undecided (too few repeats)"
    return ", ".join(undecided if word == "undecided" else word for word in finding.verdicts)
