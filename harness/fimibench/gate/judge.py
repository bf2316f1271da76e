"""Compares the summaries of the base and the head, and gives each cell a verdict."""

from dataclasses import dataclass

from fimibench.gate.cell_summaries import (
    INSTRUCTIONS,
    CellSummaries,
    CellSummary,
    answer_id,
    summaries_of,
)
from fimibench.gate.findings import VERDICTS, WRONG, Comparison, Finding, Verdict
from fimibench.gate.git import short_commit
from fimibench.gate.stats import COMMAND_FLOORS, FLOORS, DecisionRule, Estimate, estimate
from fimibench.store import Run
from fimibench.wording import FAILURES, percent

DEFAULT_THRESHOLD = 0.05
# The count of instructions varies a little with paths and the environment. Other counters do not.
INSTRUCTION_TOLERANCE = 0.01
VERDICT_OF_MEASURE: dict[tuple[str, str], Verdict] = {
    ("time", "worse"): "slower",
    ("time", "better"): "faster",
    ("time", "within drift"): "within drift",
    ("time", "undecided"): "undecided",
    ("memory", "worse"): "more memory",
    ("memory", "better"): "less memory",
    ("memory", "undecided"): "undecided",
}


@dataclass(frozen=True)
class Criteria:
    """The settings of one comparison."""

    threshold: float | None = None  # If it is given, it replaces those of the config.
    accepted: frozenset[str] = frozenset()  # The ids of answers that are meant.
    drift: float | None = None  # The allowance for runs that were not measured in pairs.
    scale: float = 1.0  # See `DecisionRule`.

    def rule(self, head: CellSummary, cells: int) -> DecisionRule:
        """The rule for one of so many cells."""
        given = (self.threshold, head.threshold, DEFAULT_THRESHOLD)
        threshold = next(value for value in given if value is not None)
        floors = COMMAND_FLOORS if head.is_command else FLOORS
        return DecisionRule(threshold, cells, self.drift, floors, self.scale)


def are_paired(base: Run, head: Run) -> bool:
    """Whether one check has measured both runs."""
    before, after = base.manifest, head.manifest
    return after.base_commit is not None and (
        (after.base_commit, after.started) == (before.commit, before.started)
    )


def compare_runs(base: Run, head: Run, criteria: Criteria) -> Comparison:
    """Compare two runs. If they were not measured in pairs, the criteria need a `drift`."""
    old, new = summaries_of(base), summaries_of(head)
    machines = dict.fromkeys((old[cell].machine, new[cell].machine) for cell in new if cell in old)
    notes = [
        f"The runs are from different machines ({one}; {other}), so their answers and work "
        "counters are compared, but not their time and memory."
        for one, other in machines
        if one != other
    ]
    if criteria.drift is None:
        names = [short_commit(str(run.manifest.commit)) for run in (base, head)]
        left_out = {(m.name, m.reason): None for run in (base, head) for m in run.manifest.missing}
        notes += [f"Not measured on both sides: {name} ({reason})." for name, reason in left_out]
    else:
        names = [str(base.folder), str(head.folder)]
        if any(one == other for one, other in machines):
            notes.append(
                f"The runs were not interleaved, so a time may drift by {percent(criteria.drift)} "
                "before the threshold applies."
            )
    return Comparison(names[0], names[1], compare_summaries(old, new, criteria), notes)


def compare_summaries(
    base: CellSummaries, head: CellSummaries, criteria: Criteria
) -> list[Finding]:
    """Return the findings, worst first."""
    findings = []
    both_ran = {n for n in base.keys() & head.keys() if base[n].status == head[n].status == "ok"}
    for name, summary in (base | head).items():
        verdict, note = _judge_outcome(base.get(name), head.get(name))
        finding = Finding(
            name, summary.miner, summary.title or name, [verdict], note, summary.status
        )
        finding.base_is_ok = name in base and base[name].status == "ok"
        if verdict in WRONG and summary.count is not None:
            finding.answer_id = answer_id(name, summary.count, summary.digest)
            if finding.answer_id in criteria.accepted:
                finding.verdicts = ["accepted"]
        if name in both_ran and finding.verdict in ("ok", "accepted"):
            _judge_cost(finding, base[name], head[name], criteria.rule(head[name], len(both_ran)))
        findings.append(finding)

    def worst_first(finding: Finding) -> tuple[int, bool, float]:
        time = finding.estimates.get("time")
        return VERDICTS.index(finding.verdict), not finding.inconclusive, -time.ratio if time else 0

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


def judged_estimates(
    base: CellSummary, head: CellSummary, rule: DecisionRule
) -> dict[str, Estimate]:
    """The estimates that count. Where instructions can be compared, they take the place of time."""
    found = estimates_of(base, head, rule) if base.machine == head.machine else {}
    if head.toolchain and head.toolchain == base.toolchain:
        found.pop("time", None)
    return found


def counter_verdict(name: str, base: int, head: int) -> Verdict:
    allowed = INSTRUCTION_TOLERANCE * base if name == INSTRUCTIONS else 0
    return "ok" if abs(head - base) <= allowed else "more work" if head > base else "less work"


def _judge_outcome(base: CellSummary | None, head: CellSummary | None) -> tuple[Verdict, str]:
    """Judge whether the cell ran and what it answered, and return the verdict with its note."""
    if head and head.status == "wrong":
        as_before = base and base.status == "wrong"
        return "wrong", head.note + ("; the base's answer is wrong too" if as_before else "")
    if head and not base and head.status != "ok":
        note = f"only in the head; {_describe_failure(head)}"
        return "broken" if head.status == "crashed" else "not compared", note
    if not (base and head):
        return "not compared", f"only in the {'base' if base else 'head'}"
    if base.data != head.data:
        return "not compared", "the data differs"
    if (base.status, head.status) != ("ok", "ok"):
        return _judge_failure(base, head)
    if None not in (base.count, head.count) and base.count != head.count:
        note = f"the head has {head.count:,} results, and the base has {base.count:,}"
    elif base.digest and head.digest and base.digest != head.digest:
        note = "the results differ, though their number does not"
    else:
        return "ok", ""
    is_repair = (base.verified, head.verified) == ("none", "digest")
    return "fixed" if is_repair else "changed answer", note


def _judge_failure(base: CellSummary, head: CellSummary) -> tuple[Verdict, str]:
    """Judge a cell that failed on a side. Exceeding a limit counts only on the same machine."""
    if base.status != "ok" != head.status:
        return "not compared", f"failed on both sides; {_describe_failure(base)}"
    failed = head if base.status == "ok" else base
    if failed.status not in ("crashed", "wrong") and base.machine != head.machine:
        return "not compared", _describe_failure(failed)
    if failed is head:
        return "broken", _describe_failure(head)
    if base.status == "wrong" and head.verified == "none":
        return (
            "changed answer",
            f"the base's is wrong, but nothing confirms the head's: {base.note}",
        )
    return "fixed", f"the base failed; {_describe_failure(base)}"


def _describe_failure(summary: CellSummary) -> str:
    return ": ".join(filter(None, [FAILURES[summary.status], summary.note]))


def _judge_cost(finding: Finding, base: CellSummary, head: CellSummary, rule: DecisionRule) -> None:
    """Add the verdicts on time, memory and work to the finding of a cell that ran on both sides."""
    finding.estimates = judged_estimates(base, head, rule)
    finding.inconclusive = any(found.is_inconclusive for found in finding.estimates.values())
    verdicts = {VERDICT_OF_MEASURE.get((m, e.verdict)) for m, e in finding.estimates.items()}
    if base.toolchain == head.toolchain:
        shared = (name for name in head.work if name in base.work)
        finding.work = {name: (base.work[name], head.work[name]) for name in shared}
    changes = {counter_verdict(name, *counts) for name, counts in finding.work.items()}
    verdicts |= {"more work"} if "more work" in changes else changes
    if base.toolchain and base.toolchain != head.toolchain:
        finding.note = (
            f"the base's instructions were counted under {base.toolchain}, and the head's "
            + (f"under {head.toolchain}" if head.toolchain else "could not be counted")
        )
        if "time" not in finding.estimates:  # Then nothing tells how fast the head is.
            finding.inconclusive = True
            verdicts.add("undecided")
    elif base.work and not head.work:
        finding.note = "the head has no work counters"
    verdicts.add(finding.verdict)
    finding.verdicts = [v for v in VERDICTS if v in verdicts and v != "ok"] or ["ok"]
