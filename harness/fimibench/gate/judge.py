"""From the records of two sides to what has changed, and whether that fails the gate."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from fimibench.gate.records import Record, Records, records_of
from fimibench.gate.stats import FLOORS, Estimate, Rule, estimate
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
WRONG, WORSE = VERDICTS[:2], VERDICTS[2:6]
WORDS: dict[tuple[str, str], Verdict] = {
    ("time", "worse"): "slower",
    ("time", "better"): "faster",
    ("time", "undecided"): "undecided",
    ("memory", "worse"): "more memory",
    ("memory", "better"): "less memory",
    ("memory", "undecided"): "undecided",
}


@dataclass
class Finding:
    """One contestant in one cell."""

    cell: str
    verdicts: list[Verdict]
    note: str = ""
    estimates: dict[str, Estimate] = field(default_factory=dict)
    work: dict[str, tuple[int, int]] = field(default_factory=dict)  # Each counter, on both sides.

    @property
    def verdict(self) -> Verdict:
        return self.verdicts[0]


@dataclass(frozen=True)
class Comparison:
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
    old, new = records_of(base), records_of(head)
    before, after = base.manifest, head.manifest
    paired = after.base_commit is not None and (
        (after.base_commit, after.started) == (before.commit, before.started)
    )
    machines = [(old[cell].machine, new[cell].machine) for cell in new if cell in old]
    rule = Rule(threshold, len(machines), None if paired else drift)
    notes = [
        f"Time and memory from different machines are not judged ({one}; {other}). "
        "Answers and work counters are."
        for one, other in dict.fromkeys(machines)
        if one != other
    ]
    if not paired and any(one == other for one, other in machines):
        notes.append(
            f"The runs were not interleaved, so a time may drift by {percent(drift)} "
            f"before the threshold of {percent(threshold)} applies."
        )
    findings = compare_records(old, new, rule)
    names = [
        short_commit(str(run.manifest.commit)) if paired else str(run.folder)
        for run in (base, head)
    ]
    left_out = {(m.name, m.reason): None for m in [*before.missing, *after.missing] if paired}
    notes += [f"Not measured on both sides: {name} ({reason})." for name, reason in left_out]
    return Comparison(names[0], names[1], findings, notes)


def compare_records(base: Records, head: Records, rule: Rule | None) -> list[Finding]:
    """Without a rule, only what does not depend on the machine is judged."""
    findings = [_judge(cell, base.get(cell), head.get(cell), rule) for cell in head | base]

    def badness(finding: Finding) -> tuple[int, float]:
        time = finding.estimates.get("time")
        return VERDICTS.index(finding.verdict), -time.ratio if time else 0

    return sorted(findings, key=badness)


def estimates_of(base: Record, head: Record, rule: Rule) -> dict[str, Estimate]:
    found = {}
    for measure in FLOORS:
        old, new = base.values.get(measure, {}), head.values.get(measure, {})
        if rule.drift is None:
            repeats = old.keys() & new.keys()
            old, new = ({repeat: side[repeat] for repeat in repeats} for side in (old, new))
        if old and new:
            found[measure] = estimate(measure, list(old.values()), list(new.values()), rule)
    return found


def _judge(cell: str, base: Record | None, head: Record | None, rule: Rule | None) -> Finding:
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
        return Finding(cell, ["changed answer"], f"{head.count:,} results; it had {base.count:,}")
    if base.digest and head.digest and base.digest != head.digest:
        return Finding(cell, ["changed answer"], "as many results, but other ones")

    estimates = estimates_of(base, head, rule) if rule else {}
    work = {name: (base.work[name], now) for name, now in head.work.items() if name in base.work}
    verdicts = {WORDS.get((measure, found.verdict)) for measure, found in estimates.items()}
    if any(now != then for then, now in work.values()):
        verdicts.add("more work" if any(now > then for then, now in work.values()) else "less work")
    note = "its work was not counted" if base.work and not head.work else ""
    return Finding(cell, [v for v in VERDICTS if v in verdicts] or ["ok"], note, estimates, work)


def _judge_failure(base: Record, head: Record, timed: bool) -> tuple[list[Verdict], str]:
    if (base.status, head.status) == ("wrong", "ok"):
        # In fimibench's own repository the reference is the head, so this may be no repair.
        return ["changed answer"], f"the base's answer is the one that differs: {base.note}"
    if base.status != "ok":
        side = "the base" if head.status == "ok" else "both sides"
        return ["not compared"], f"failed in {side}; {FAILURES[base.status]}: {base.note}"
    note = f"{FAILURES[head.status]}: {head.note}"
    if head.status != "crashed" and not timed:
        return ["not compared"], note
    return ["broken"], note


def short_commit(commit: str) -> str:
    digits, dash, mark = commit.partition("-")
    return digits[:10] + dash + mark
