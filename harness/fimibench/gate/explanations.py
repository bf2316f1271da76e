"""Says in plain words what has happened in a comparison."""

from collections.abc import Iterator

from fimibench.gate.findings import Comparison, Finding
from fimibench.gate.judge import counter_verdict
from fimibench.gate.stats import Estimate
from fimibench.wording import percent, plural, significant

# What the text calls each work counter. The JSON outputs use the keys.
COUNTERS = {"nodes": "nodes", "cells": "elements touched", "instructions": "instructions"}
# The words before the note of a finding with this verdict.
OPENINGS = {
    "wrong": "wrong answer",
    "changed answer": "changed answer",
    "fixed": "fixed",
    "accepted": "changed answer, accepted",
}
MAX_NOTE_LENGTH = 300


def sentences(comparison: Comparison) -> Iterator[str]:
    """A sentence for each cell that needs one, such as "chess, closed, 80%: 11% slower"."""
    for finding in comparison.findings:
        if clauses := list(_clauses(finding)):
            yield f"{title_in(comparison, finding)}: {'; '.join(clauses)}."


def title_in(comparison: Comparison, finding: Finding) -> str:
    """The cell's title, with the contestant's label if the comparison has several."""
    return finding.full_title if len(comparison.miners) > 1 else finding.title


def _clauses(finding: Finding) -> Iterator[str]:
    for measure, found in finding.estimates.items():
        if found.verdict == "worse":
            yield _describe_rise(measure, found)
        elif found.is_inconclusive and not finding.fails:
            repeats = plural(found.repeats, "repeat")
            yield f"it may be {_describe_rise(measure, found)}, but {repeats} cannot tell for sure"
    for name, (before, after) in finding.work.items():
        if counter_verdict(name, before, after) == "more work":
            yield f"{percent(after / max(before, 1) - 1, 2)} more {COUNTERS[name]}"
    if note := " ".join(finding.note.split()).rstrip("."):
        half = MAX_NOTE_LENGTH // 2
        short = note if len(note) <= MAX_NOTE_LENGTH else f"{note[:half]} ... {note[-half:]}"
        opening = next(filter(None, map(OPENINGS.get, finding.verdicts)), None)
        yield f"{opening} ({short})" if opening else short
    elif finding.verdict in OPENINGS:
        yield OPENINGS[finding.verdict]


def _describe_rise(measure: str, found: Estimate) -> str:
    if measure == "memory":
        before, after = (significant(x, zeros=True) for x in (found.base, found.head))
        return f"larger in memory, at {after} MB instead of {before} MB"
    if found.ratio < 2:
        return f"{percent(found.ratio - 1, 2)} slower"
    return f"{significant(found.ratio, 2)} times as slow"
