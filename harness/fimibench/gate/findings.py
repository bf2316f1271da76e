"""The result of a comparison: a finding with its verdicts for each contestant in each cell."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, get_args

from fimibench.gate.stats import Estimate
from fimibench.store import Status

# Worst first.
Verdict = Literal[
    "wrong",
    "changed answer",
    "broken",
    "slower",
    "more memory",
    "more work",
    "undecided",
    "fixed",
    "accepted",
    "faster",
    "less memory",
    "less work",
    "within drift",
    "ok",
    "not compared",
]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
# These two groups fail the gate, with different exit statuses.
WRONG, WORSE = VERDICTS[:2], VERDICTS[2:6]
SYMPTOM_OF_STATUS = {"timeout": "time", "memory": "memory"}

Result = Literal["Passed", "Failed", "Inconclusive", "Nothing to compare"]


@dataclass(frozen=True)
class Cost:
    """What one function, or one depth of a search, costs on each side."""

    name: str
    base: float
    head: float


@dataclass(frozen=True)
class Profile:
    """Where a cell's cost rose most, with the largest rise first."""

    unit: str
    rises: list[Cost]
    note: str = ""


@dataclass
class Finding:
    """How one contestant in one cell differs between the base and the head."""

    cell: str  # The name of its summary.
    miner: str
    title: str
    verdicts: list[Verdict]  # Worst first.
    note: str = ""
    status: Status = "ok"  # That of the head.
    base_is_ok: bool = True  # Whether the base has the cell, and has not failed in it.
    estimates: dict[str, Estimate] = field(default_factory=dict)
    # Each work counter's value in the base and in the head.
    work: dict[str, tuple[int, int]] = field(default_factory=dict)
    inconclusive: bool = False  # Whether it is undecided in a way that keeps the gate from passing.
    answer_id: str | None = None  # The word that would accept a wrong or changed answer.
    profile: Profile | None = None

    @property
    def verdict(self) -> Verdict:
        return self.verdicts[0]

    @property
    def fails(self) -> bool:
        return self.verdict in WRONG + WORSE

    @property
    def symptoms(self) -> set[str]:
        """What is worse, or likely to be: the time, the memory, the work, the answer or a crash."""
        if self.verdict in WRONG:
            return {"answer"}
        if self.verdict == "broken":
            return {SYMPTOM_OF_STATUS.get(self.status, "crash")}
        worse = {m for m, e in self.estimates.items() if e.verdict == "worse" or e.is_inconclusive}
        return worse | ({"work"} if "more work" in self.verdicts else set())

    @property
    def full_title(self) -> str:
        return f"{self.miner}: {self.title}" if self.miner else self.title


@dataclass
class Comparison:
    """The findings for all cells. `base` and `head` are the names of the two sides."""

    base: str
    head: str
    findings: list[Finding]  # Worst first.
    notes: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)  # What to do, if the gate has not passed.
    command: str = ""  # The command that reproduces the findings that did not pass.
    build_output: str = ""  # The end of what a failed build printed.

    def has(self, *verdicts: Verdict) -> bool:
        return any(finding.verdict in verdicts for finding in self.findings)

    @cached_property
    def miners(self) -> set[str]:
        return {finding.miner for finding in self.findings}

    @property
    def answer_ids(self) -> list[str]:
        """The words that would accept the answers for which the gate has failed."""
        return [f.answer_id for f in self.findings if f.answer_id and f.verdict in WRONG]

    @property
    def not_passed(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.fails or finding.inconclusive]

    @property
    def result(self) -> Result:
        if self.has(*WRONG, *WORSE):
            return "Failed"
        if self.not_passed:
            return "Inconclusive"
        compared = any(finding.verdict != "not compared" for finding in self.findings)
        return "Passed" if compared else "Nothing to compare"
