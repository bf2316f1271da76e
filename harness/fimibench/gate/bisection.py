"""Finds the first commit at which a cell became slower, larger or wrong."""

import math
from dataclasses import dataclass
from typing import Literal

from fimibench.gate import git
from fimibench.gate.checker import Checker, Revision
from fimibench.gate.findings import Comparison, Finding
from fimibench.gate.revisions import CannotCompare
from fimibench.wording import plural, printable
from fimine import InputError

State = Literal["good", "bad", "skipped"]


@dataclass(frozen=True)
class Bisection:
    """What a search has found. There are several `suspects` if commits had to be skipped."""

    suspects: list[git.Commit]  # Oldest first. It is empty if no cell has become worse.
    comparison: Comparison  # The last suspect against the good commit before it, or the two ends.


class CommitGraph:
    """The commits after the good one and up to the bad one, with what is known of each.

    A branch that began before the good commit is represented by its merge, since its own commits
    may lack improvements that the good commit has.
    """

    def __init__(self, parents: dict[str, list[str]]) -> None:
        """`parents` has each commit after its own parents, and the bad revision last."""
        self.states: dict[str, State] = {}
        self._parents = parents
        self._commits = list(parents)
        # A set of commits is an integer with a bit for each. A commit is among its own ancestors.
        self._ancestors: dict[str, int] = {}
        for position, commit in enumerate(parents):
            bits = 1 << position
            for parent in parents[commit]:
                bits |= self._ancestors.get(parent, 0)
            self._ancestors[commit] = bits

    def suspects(self) -> list[str]:
        """The commits that may be the first bad one, oldest first. The last one is bad."""
        bits = self._suspect_bits()
        return [commit for position, commit in enumerate(self._commits) if bits >> position & 1]

    def next_commit(self) -> str | None:
        """The untested suspect that comes closest to halving the suspects, whatever its state."""
        bits = self._suspect_bits()
        return min(
            (commit for commit in self.suspects()[:-1] if commit not in self.states),
            key=lambda c: abs(2 * (self._ancestors[c] & bits).bit_count() - bits.bit_count()),
            default=None,
        )

    def last_good(self, good: str) -> str:
        """A parent of the first suspect that has been found good, or else the revision `good`."""
        parents = self._parents[self.suspects()[0]]
        return next((parent for parent in parents if self.states.get(parent) == "good"), good)

    def _suspect_bits(self) -> int:
        bits = self._ancestors[self._commits[-1]]
        for commit, state in self.states.items():
            if state == "bad":
                bits &= self._ancestors[commit]
            elif state == "good":
                bits &= ~self._ancestors[commit]
        return bits


class Bisector:
    """Measures commits in pairs with the good revision, in the cells where the bad one fails."""

    def __init__(self, checker: Checker, good: str, bad: str) -> None:
        self._checker = checker
        self._good, self._bad = (git.resolve(checker.repository, end) for end in (good, bad))
        parents = git.parents_between(checker.repository, self._good, self._bad)
        if not parents:
            raise InputError(f"--good must be an ancestor of --bad, but {good} is not before {bad}")
        self._graph = CommitGraph(parents)
        log = git.read_log(checker.repository, [self._bad, f"^{self._good}"])
        self._log = {commit.hash: commit for commit in log}
        self._revisions: dict[str, Revision] = {}
        self._symptoms: dict[str, set[str]] = {}  # by cell
        self._scale = 1.0

    def search(self, only: tuple[str, ...], with_profiles: bool) -> Bisection:
        ends = self._checker.compare(self._build(self._good), self._build(self._bad), only=only)
        failed = [finding for finding in ends.findings if finding.fails and finding.base_is_ok]
        if not failed:
            return Bisection([], ends)
        self._symptoms = {finding.cell: finding.symptoms for finding in failed}
        self._scale = max(map(_halfway, failed))
        # Noise may mislead one step, and the search then ends beside the commit of that step. So
        # if the result is not confirmed, the two commits at which it ended are measured again.
        for _ in range(2):
            while commit := self._graph.next_commit():
                self._test(commit)
            suspects, before = self._graph.suspects(), self._graph.last_good(self._good)
            comparison = self._compare(before, suspects[-1], with_profiles)
            if self._state_of(comparison) == "bad":
                break
            for commit in (before, suspects[-1]):
                self._graph.states.pop(commit, None)
        else:
            comparison.notes.append(
                "This is the first commit that fails against the good revision, but it does not "
                "fail against the commit before it. The change may have built up over several."
            )
        return Bisection([self._log[commit] for commit in suspects], comparison)

    def _test(self, commit: str) -> None:
        state: State
        try:
            state = self._state_of(self._compare(self._good, commit))
            cause = ", since it fails in another way" if state == "skipped" else ""
        except CannotCompare as error:
            state, cause = "skipped", f", since {error}"
        self._graph.states[commit] = state
        left = plural(len(self._graph.suspects()), "suspect")
        self._checker.progress.say(printable(f"{self._log[commit]}: {state}{cause}; {left} left"))

    def _build(self, commit: str) -> Revision:
        if commit not in self._revisions:
            self._revisions[commit] = self._checker.build(commit, git.short_commit(commit))
        return self._revisions[commit]

    def _compare(self, base: str, head: str, with_profiles: bool = False) -> Comparison:
        return self._checker.compare(
            self._build(base),
            self._build(head),
            only=list(self._symptoms),
            scale=self._scale,
            with_profiles=with_profiles,
        )

    def _state_of(self, comparison: Comparison) -> State:
        """A commit is bad if a cell fails as in the bad revision, or is likely to."""
        findings = comparison.findings
        if any(found.symptoms & self._symptoms.get(found.cell, set()) for found in findings):
            return "bad"
        # Another failure, such as a crash, hides whether the cell is slow.
        hidden = any(found.verdict in ("wrong", "changed answer", "broken") for found in findings)
        return "skipped" if hidden else "good"


def _halfway(finding: Finding) -> float:
    """The scale of the limits at which they lie halfway to this change, but at most 1.

    At the full limits, a change that barely exceeds them would often be missed.
    """
    changes = [found for found in finding.estimates.values() if found.verdict == "worse"]
    scales = (math.log(e.ratio) / 2 / math.log(e.limit) for e in changes)
    return min(1.0, max(scales, default=1.0))
