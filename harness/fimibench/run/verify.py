"""Checks each contestant's answer in a cell, in passes of their own that are never timed."""

import io
import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO, TypeVar

from fimibench.contestants.base import Contestant
from fimibench.contestants.types.builtin import reference
from fimibench.measure.outputs import read_output
from fimibench.measure.runner import JobRunner, Outcome
from fimibench.run.rows import Cell
from fimibench.store import Limits, Verified
from fimibench.store.machine import default_limits
from fimine import Digest, InputError
from fimine.sinks.answers import bucket_of, digest_of

MAX_DIGESTED = 10_000_000
LEAST_REFERENCE_LIMIT_S = 30
PIPE_ALLOWANCE_S = 1e-6  # for each result: the reader of the pipe can hold a fast writer up

log = logging.getLogger("fimibench")

T = TypeVar("T")
Result = tuple[frozenset[str], int | None]


@dataclass(frozen=True)
class Answer:
    """What a contestant found, how that pass ended, and how far it has been verified."""

    contestant: Contestant
    outcome: Outcome
    count: int | None = None
    digest: Digest | None = None
    verified: Verified = "none"


class Verifier:
    """Compares digests, or counts where those are all that is asked for or results are many."""

    def __init__(self, cell: Cell, runner: JobRunner) -> None:
        self._cell = cell
        self._bench = runner
        self._ours = reference(cell.data.info.kind)
        self._our_limits = Limits(
            time_s=max(runner.limits.time_s, LEAST_REFERENCE_LIMIT_S),
            memory_mb=max(runner.limits.memory_mb, default_limits().memory_mb),
        )
        self._known = cell.data.known_count(cell.task, cell.support)
        self._expected = self._known
        self._by_digest = False
        # Compile the reader now, not while a contestant waits at the pipe against its time limit.
        digest_of(io.BytesIO(b"1 (1)\n"))

    def verify(self, contestants: list[Contestant]) -> list[Answer]:
        """Return each contestant's answer, whose outcome is `ok` only if it may be timed."""
        ours = self._ask_reference()
        answers = [
            replace(ours, contestant=contestant)
            if ours and contestant.host == self._ours.host
            else self._ask(contestant, listed=self._by_digest or not contestant.counts)
            for contestant in contestants
        ]
        truth = self._choose_truth(ours, answers)
        return [self._judge(answer, truth) for answer in answers]

    def _ask_reference(self) -> Answer | None:
        ours = None
        if self._expected is None:
            ours = self._ask(self._ours, listed=False)
            self._expected = ours.count
        few = self._expected is not None and self._expected <= MAX_DIGESTED
        self._by_digest = few and self._cell.output != "count"
        return self._ask(self._ours, listed=True) if self._by_digest else ours

    def _choose_truth(self, ours: Answer | None, answers: list[Answer]) -> Answer | None:
        """The reference's answer, unless the catalog or a larger group of others is against it."""
        groups: dict[object, dict[str, Answer]] = {}
        for answer in [ours, *answers] if ours else answers:
            if answer.outcome.status == "ok" and self._known in (None, answer.count):
                # A miner has one vote, whatever its options and labels.
                voter = answer.contestant.info.miner or answer.contestant.info.sha256
                groups.setdefault(self._key(answer), {}).setdefault(voter, answer)
        # Broken programs agree on finding nothing, so that answer outvotes no other.
        credible = [
            list(group.values())
            for group in groups.values()
            if any(a is ours or (len(group) > 1 and a.count) for a in group.values())
        ]
        truth = max(credible, key=len)[0] if credible else None
        if ours and truth is not ours:
            status, note = ours.outcome.status, ours.outcome.note
            cause = (
                "the catalog or others are against it" if status == "ok" else f"{status}: {note}"
            )
            log.warning(
                "%s: %s is not the reference here (%s)", self._cell, self._ours.label, cause
            )
        return truth

    def _key(self, answer: Answer) -> tuple[int | None, int | None]:
        return answer.count, answer.digest.value if self._by_digest and answer.digest else None

    def _judge(self, answer: Answer, truth: Answer | None) -> Answer:
        right_count = truth.count if truth else self._known
        if answer.outcome.status != "ok" or right_count is None:
            return answer
        answer = replace(answer, verified="digest" if truth and self._by_digest else "count")
        if answer.count == right_count and not (truth and self._key(answer) != self._key(truth)):
            return answer
        judge = truth.contestant.label if truth and self._known is None else "the catalog"
        note = f"{answer.count:,} results, where {judge} has {right_count:,}"
        if answer.count == right_count:
            note = f"{right_count:,} results, but not the right ones"
        if example := self._example(answer, truth or self._ask(self._ours, listed=False)):
            note += f"; {example}"
        return replace(answer, outcome=Outcome("wrong", note, answer.outcome.measures))

    def _example(self, wrong: Answer, right: Answer) -> str | None:
        """Find a bucket in which two digests differ, and list that bucket of both answers."""
        if right.count is None or right.count > MAX_DIGESTED:
            return None
        given, due = (a.digest or self._ask(a.contestant, True).digest for a in (wrong, right))
        bucket = given.differing_bucket(due) if given and due else None
        if bucket is None:
            return None
        needs = self._list_bucket(right.contestant, bucket)
        if needs is None:
            return None
        # One more than is due shows a fault, however long the wrong answer goes on.
        has = self._list_bucket(wrong.contestant, bucket, most=len(needs) + 1)
        if has is None:
            return None
        extra, lacking = Counter(has) - Counter(needs), Counter(needs) - Counter(has)
        if not (extra or lacking):
            return "its answer changes from run to run"
        result = min(extra or lacking, key=lambda result: (len(result[0]), sorted(result[0])))
        if not extra:
            return f"it lacks {self._show(result)}"
        return f"it {'repeats' if result in needs else 'should not list'} {self._show(result)}"

    def _list_bucket(
        self, contestant: Contestant, bucket: int, most: int | None = None
    ) -> list[Result] | None:
        _, found = self._listen(contestant, lambda t: bucket_of(t, bucket, self._supports, most))
        return found

    def _show(self, result: Result) -> str:
        """Write a result with the user's own names."""
        items, support = result
        names = self._cell.data.names or []
        shown = " ".join(
            str(names[int(item)]) if item.isdecimal() and int(item) < len(names) else item
            for item in sorted((item[:50] for item in items), key=lambda item: (len(item), item))
        )
        return f"{{{shown:.200}}}" + ("" if support is None else f" with support {support}")

    @property
    def _supports(self) -> bool:
        return self._cell.support is not None

    def _ask(self, contestant: Contestant, listed: bool) -> Answer:
        if listed:
            outcome, digest = self._listen(contestant, lambda text: digest_of(text, self._supports))
            return Answer(contestant, outcome, None if digest is None else digest.count, digest)
        job = self._cell.job(contestant, None)
        outcome = self._bench.measure(contestant, job, self._limits(contestant))
        return Answer(contestant, outcome, outcome.result.get("count"))

    def _listen(
        self, contestant: Contestant, read: Callable[[BinaryIO], T]
    ) -> tuple[Outcome, T | None]:
        limits = self._limits(contestant)
        allowance = min((self._expected or 0) * PIPE_ALLOWANCE_S, 2 * limits.time_s)
        limits = Limits(time_s=limits.time_s + allowance, memory_mb=limits.memory_mb)

        def write(path: Path) -> Outcome:
            return self._bench.measure(contestant, self._cell.job(contestant, path), limits)

        outcome, found = read_output(self._bench.scratch, write, read)
        if outcome.status != "ok":
            return outcome, None
        if isinstance(found, InputError):
            return Outcome("wrong", f"its output cannot be read: {found}", outcome.measures), None
        return outcome, found

    def _limits(self, contestant: Contestant) -> Limits:
        return self._our_limits if contestant is self._ours else self._bench.limits
