"""Compares the records of the base and the head, and gives each cell a verdict."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from fimibench.gate.cell_summaries import CellSummaries, CellSummary, summaries_of
from fimibench.gate.stats import FLOORS, DecisionRule, Estimate, estimate
from fimibench.store import Run
from fimibench.wording import FAILURES, percent

# Worst first.
Verdict = Literal[
    "changed answer",
    "wrong answer",
    "broken",
    "slower",
    "more memory",
    "more work",
    "undecided",
    "faster",
    "less memory",
    "less work",
    "ok",
    "not compared",
]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
# These two groups fail the gate, with different exit statuses.
WRONG, WORSE = VERDICTS[:2], VERDICTS[2:6]
VERDICT_OF_MEASURE: dict[tuple[str, str], Verdict] = {
    ("time", "worse"): "slower",
    ("time", "better"): "faster",
    ("time", "undecided"): "undecided",
    ("memory", "worse"): "more memory",
    ("memory", "better"): "less memory",
    ("memory", "undecided"): "undecided",
}


@dataclass
class Finding:
    """How one contestant in one cell differs between the base and the head."""

    cell: str  # The name of its record.
    verdicts: list[Verdict]  # Worst first.
    note: str = ""
    estimates: dict[str, Estimate] = field(default_factory=dict)
    # Each work counter's value in the base and in the head.
    work: dict[str, tuple[int, int]] = field(default_factory=dict)

    @property
    def verdict(self) -> Verdict:
        return self.verdicts[0]


@dataclass(frozen=True)
class Comparison:
    """The findings for all cells. `base` and `head` are the names of the two sides."""

    base: str
    head: str
    findings: list[Finding]  # Worst first.
    notes: list[str]

    def has(self, *verdicts: Verdict) -> bool:
        return any(finding.verdict in verdicts for finding in self.findings)

    @property
    def is_empty(self) -> bool:
        return all(finding.verdict == "not compared" for finding in self.findings)


def compare_runs(base: Run, head: Run, threshold: float, drift: float) -> Comparison:
    """Compare two runs. `drift` applies only if they were not measured in pairs by one check."""
    old, new = summaries_of(base), summaries_of(head)
    before, after = base.manifest, head.manifest
    paired = after.base_commit is not None and (
        (after.base_commit, after.started) == (before.commit, before.started)
    )
    machines = [(old[cell].machine, new[cell].machine) for cell in new if cell in old]
    rule = DecisionRule(threshold, len(machines), None if paired else drift)
    notes = [
        f"The runs are from different machines ({one}; {other}), so their answers and work "
        "counters are compared, but not their time and memory."
        for one, other in dict.fromkeys(machines)
        if one != other
    ]
    if not paired and any(one == other for one, other in machines):
        notes.append(
            f"The runs were not interleaved, so a time may drift by {percent(drift)} "
            f"before the threshold of {percent(threshold)} applies."
        )
    findings = compare_summaries(old, new, rule)
    names = [
        short_commit(str(run.manifest.commit)) if paired else str(run.folder)
        for run in (base, head)
    ]
    left_out = {(m.name, m.reason): None for m in [*before.missing, *after.missing] if paired}
    notes += [f"Not measured on both sides: {name} ({reason})." for name, reason in left_out]
    return Comparison(names[0], names[1], findings, notes)


def compare_summaries(
    base: CellSummaries, head: CellSummaries, rule: DecisionRule | None
) -> list[Finding]:
    """Return the findings, worst first. Without a rule, time and memory are not compared."""
    findings = [_judge(cell, base.get(cell), head.get(cell), rule) for cell in head | base]

    def worst_first(finding: Finding) -> tuple[int, float]:
        time = finding.estimates.get("time")
        return VERDICTS.index(finding.verdict), -time.ratio if time else 0

    return sorted(findings, key=worst_first)


def estimates_of(base: CellSummary, head: CellSummary, rule: DecisionRule) -> dict[str, Estimate]:
    """Estimate the change of each measure that both sides have. Incomplete pairs are left out."""
    found = {}
    for measure in FLOORS:
        old, new = base.values.get(measure, {}), head.values.get(measure, {})
        if rule.drift is None:
            repeats = old.keys() & new.keys()
            old, new = ({repeat: side[repeat] for repeat in repeats} for side in (old, new))
        if old and new:
            found[measure] = estimate(measure, list(old.values()), list(new.values()), rule)
    return found


def _judge(
    cell: str, base: CellSummary | None, head: CellSummary | None, rule: DecisionRule | None
) -> Finding:
    if head and head.status == "wrong":
        changed = base is not None and base.status == "ok"
        return Finding(cell, ["changed answer" if changed else "wrong answer"], head.note)
    if head and not base and head.status != "ok":
        note = f"only in the head; {FAILURES[head.status]}: {head.note}"
        return Finding(cell, ["broken" if head.status == "crashed" else "not compared"], note)
    if not (base and head):
        return Finding(cell, ["not compared"], f"only in the {'base' if base else 'head'}")
    if base.data != head.data:
        return Finding(cell, ["not compared"], "the data differs")
    rule = rule if base.machine == head.machine else None
    if (base.status, head.status) != ("ok", "ok"):
        return Finding(cell, *_judge_failure(base, head, timed=rule is not None))
    if None not in (base.count, head.count) and base.count != head.count:
        note = f"the head has {head.count:,} results, and the base has {base.count:,}"
        return Finding(cell, ["changed answer"], note)
    if base.digest and head.digest and base.digest != head.digest:
        return Finding(cell, ["changed answer"], "the results differ, though their number does not")

    estimates = estimates_of(base, head, rule) if rule else {}
    work = {
        name: (base.work[name], after) for name, after in head.work.items() if name in base.work
    }
    verdicts = {
        VERDICT_OF_MEASURE.get((measure, found.verdict)) for measure, found in estimates.items()
    }
    if any(after != before for before, after in work.values()):
        verdicts.add(
            "more work" if any(after > before for before, after in work.values()) else "less work"
        )
    note = "the head has no work counters" if base.work and not head.work else ""
    return Finding(cell, [v for v in VERDICTS if v in verdicts] or ["ok"], note, estimates, work)


def _judge_failure(base: CellSummary, head: CellSummary, timed: bool) -> tuple[list[Verdict], str]:
    """Judge a cell that failed on a side. Exceeding a limit counts only if the cell is `timed`."""
    if (base.status, head.status) == ("wrong", "ok"):
        # This need not be a fix. In fimibench's own repository the reference miner is the head's,
        # so a new bug there makes the base look wrong.
        return ["changed answer"], f"the base's answer is the one that differs: {base.note}"
    if base.status != "ok":
        side = "the base" if head.status == "ok" else "both sides"
        return ["not compared"], f"failed in {side}; {FAILURES[base.status]}: {base.note}"
    note = f"{FAILURES[head.status]}: {head.note}"
    if head.status != "crashed" and not timed:
        return ["not compared"], note
    return ["broken"], note


def short_commit(commit: str) -> str:
    """Abbreviate a commit's hash, and keep a suffix such as "-dirty"."""
    digits, dash, mark = commit.partition("-")
    return digits[:10] + dash + mark
