"""Checks each contestant's answer in a cell, in separate passes that are never timed."""

import io
import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from fimibench.contestants.base import Contestant
from fimibench.contestants.types.builtin import checking_miners, reference
from fimibench.measure.outputs import read_output
from fimibench.measure.runner import JobRunner, Outcome
from fimibench.plan.inputs import Input
from fimibench.run.answers import omissions
from fimibench.run.answers.differences import describe_difference
from fimibench.run.jobs import make_job
from fimibench.store import Limits, Verified
from fimibench.store.cell import Cell
from fimibench.store.machine import default_limits
from fimine import Digest, InputError
from fimine.data.names import Names
from fimine.kinds import KINDS
from fimine.sinks.answers import Dialect, TextResult

MAX_DIGESTED = 10_000_000  # Answers with more results are compared only by their count.
MIN_REFERENCE_LIMIT_S = 30
# A miner that checks the reference gets this many times the reference's time, or the minimum.
CHECK_TIME_FACTOR, MIN_CHECK_LIMIT_S = 10, 1
PIPE_ALLOWANCE_S = 1e-6  # extra time for each result, since the pipe can slow a fast writer down

log = logging.getLogger("fimibench")

T = TypeVar("T")


@dataclass(frozen=True)
class Answer:
    """What a contestant found, how its verifying pass ended, and by what means it was verified."""

    contestant: Contestant
    outcome: Outcome
    count: int | None = None
    digest: Digest | None = None
    verified: Verified = "none"
    confirmed_by: str | None = None
    omitted: omissions.Omitted | None = None  # what the count and the digest have had added


class Verifier:
    """Compares the answers in one cell with the reference miner's, the catalog's and each other.

    Answers are compared by digest. Only their counts are compared if the cell's output is
    `count`, or if there are more than `MAX_DIGESTED` results. An answer is verified only if the
    catalog or another implementation agrees with it.
    """

    def __init__(self, cell: Cell, data: Input, runner: JobRunner) -> None:
        self._cell = cell
        self._data = data
        self._kind = KINDS[cell.kind]
        self._runner = runner
        self._reference = reference(cell.kind)
        # The limits of the miners that run only in order to verify.
        self._own_limits = {
            self._reference: self._limits_with(max(runner.limits.time_s, MIN_REFERENCE_LIMIT_S))
        }
        self._known_count = data.known_count(cell.task, cell.support)
        self._expected_count = self._known_count
        self._by_digest = False
        # Compile the reader now. Later, a contestant would wait for it, using up its time limit.
        self._kind.digest_of(io.BytesIO(b"\n"), Dialect(names=Names(["a"])))

    def verify(self, contestants: list[Contestant]) -> list[Answer]:
        """Return each contestant's answer, whose outcome is `ok` only if it may be timed."""
        reference_answer = self._get_reference_answer()
        answers = [
            replace(reference_answer, contestant=contestant)
            if reference_answer and contestant.server_spec == self._reference.server_spec
            else self._get_answer(
                contestant, with_digest=self._by_digest or not contestant.can_count
            )
            for contestant in contestants
        ]
        votes = [a for a in [reference_answer, *answers] if a and a.outcome.status == "ok"]
        votes = [a for a in votes if a.contestant.can_write or not self._by_digest]
        # Programs that share a convention must not outvote the answer that is right without it.
        votes = [a for a in votes if not self._has_undeclared_omission(a, reference_answer)]
        if reference_answer and self._stands_alone(reference_answer, votes):
            votes += self._check_reference(reference_answer, votes)
        accepted = self._choose_accepted(reference_answer, votes)
        return [
            Answer(answer.contestant, Outcome("ok"))
            if self._was_slowed_by_verifying(answer)
            else self._judge(answer, accepted)
            for answer in answers
        ]

    def _was_slowed_by_verifying(self, answer: Answer) -> bool:
        """Whether a command timed out on a pipe, where our own miners only had to count.

        Its timed job writes to no pipe and may be much faster, so it is timed without an answer.
        """
        is_command = bool(answer.contestant.argv)
        return is_command and not self._by_digest and answer.outcome.status == "timeout"

    def _get_reference_answer(self) -> Answer | None:
        reference_answer = None
        if self._expected_count is None:
            reference_answer = self._get_answer(self._reference, with_digest=False)
            self._expected_count = reference_answer.count
        few_enough = self._expected_count is not None and self._expected_count <= MAX_DIGESTED
        self._by_digest = few_enough and self._cell.output != "count"
        if self._by_digest:
            return self._get_answer(self._reference, with_digest=True)
        return reference_answer

    def _stands_alone(self, reference_answer: Answer, votes: list[Answer]) -> bool:
        """Whether the reference has an answer that no other implementation has confirmed."""
        wanted = self._fingerprint(reference_answer)
        voters = {a.contestant.voter for a in votes if self._fingerprint(a) == wanted}
        return reference_answer.outcome.status == "ok" and len(voters) == 1

    def _check_reference(self, reference_answer: Answer, votes: list[Answer]) -> list[Answer]:
        """Run a miner that has not voted yet, and return its answer if it finishes."""
        voters = {answer.contestant.voter for answer in votes}
        suitable = (m for m in checking_miners(self._cell.kind) if self._cell.task in m.tasks)
        miner = next((miner for miner in suitable if miner.voter not in voters), None)
        if miner is None:
            return []
        time_s = CHECK_TIME_FACTOR * reference_answer.outcome.measures["job_s"]
        self._own_limits[miner] = self._limits_with(max(time_s, MIN_CHECK_LIMIT_S))
        answer = self._get_answer(miner, with_digest=self._by_digest)
        if answer.outcome.status != "ok":
            return []
        if self._fingerprint(answer) != self._fingerprint(reference_answer):
            log.warning("%s: %s disagrees with %s", self._cell, miner.label, self._reference.label)
        return [answer]

    def _choose_accepted(
        self, reference_answer: Answer | None, votes: list[Answer]
    ) -> list[Answer]:
        """Choose the answer that counts as right, as each implementation that found it gave it.

        It is the reference miner's, unless the catalog's count or a larger group of contestants
        that agree with each other contradicts it. The list is empty if no answer is credible.
        """
        groups: dict[object, dict[str, Answer]] = {}
        for answer in votes:
            if self._known_count in (None, answer.count):
                group = groups.setdefault(self._fingerprint(answer), {})
                group.setdefault(answer.contestant.voter, answer)
        # Broken programs agree on finding nothing, so an empty answer never outvotes another.
        credible = [
            list(group.values())
            for group in groups.values()
            if any(a is reference_answer or (len(group) > 1 and a.count) for a in group.values())
        ]
        accepted = max(credible, key=len, default=[])
        if reference_answer and not any(answer is reference_answer for answer in accepted):
            status, note = reference_answer.outcome.status, reference_answer.outcome.note
            cause = (
                "the catalog or other contestants contradict it"
                if status == "ok"
                else f"{status}: {note}"
            )
            log.warning(
                "%s: %s is not the reference here (%s)", self._cell, self._reference.label, cause
            )
        return accepted

    def _fingerprint(self, answer: Answer) -> tuple[int | None, int | None]:
        return answer.count, answer.digest.value if self._by_digest and answer.digest else None

    def _judge(self, answer: Answer, group: list[Answer]) -> Answer:
        """Mark an answer as confirmed or as wrong, by the group that gave the accepted answer."""
        accepted = group[0] if group else None
        right_count = accepted.count if accepted else self._known_count
        if answer.outcome.status != "ok" or right_count is None:
            return answer
        by_digest = self._by_digest and answer.contestant.can_write
        compared: Verified = "digest" if accepted and by_digest else "count"
        differs = (
            accepted and by_digest and self._fingerprint(answer) != self._fingerprint(accepted)
        )
        if answer.count == right_count and not differs:
            for other in (member.contestant for member in group):
                if other.voter != answer.contestant.voter:
                    return replace(answer, verified=compared, confirmed_by=other.label)
            if self._known_count is not None:
                return replace(answer, verified="count", confirmed_by="catalog")
            return answer
        answer = replace(answer, verified=compared)
        authority = "the catalog"
        if accepted and self._known_count is None:
            authority = accepted.contestant.label
        note = f"{answer.count:,} results, where {authority} has {right_count:,}"
        if answer.count == right_count:
            note = f"{right_count:,} results, but not the right ones"
        right = accepted or self._get_answer(self._reference, with_digest=False)
        if example := self._find_example(answer, right):
            note += f"; {example}"
        if self._has_undeclared_omission(answer, accepted):
            note += f"; {omissions.ADVICE}"
        return replace(answer, outcome=Outcome("wrong", note, answer.outcome.measures))

    def _find_example(self, wrong: Answer, right: Answer) -> str | None:
        """Describe one result in which two answers differ.

        A digest consists of buckets. Both contestants run again, and only the results in one
        bucket that differs are kept, so neither answer is ever held in memory.
        """
        if right.count is None or right.count > MAX_DIGESTED:
            return None
        first, second = (
            a.digest or self._get_answer(a.contestant, with_digest=True).digest
            for a in (wrong, right)
        )
        bucket = first.differing_bucket(second) if first and second else None
        if bucket is None:
            return None
        expected = self._list_bucket(right, bucket)
        if expected is None:
            return None
        # One result more than expected must include a wrong one, however long the answer is.
        actual = self._list_bucket(wrong, bucket, limit=len(expected) + 1)
        return (
            None
            if actual is None
            else describe_difference(actual, expected, self._data.names, self._kind.shape.divider)
        )

    def _list_bucket(
        self, answer: Answer, bucket: int, limit: int | None = None
    ) -> list[TextResult] | None:
        read = partial(self._kind.bucket_of, index=bucket, limit=limit)
        listed = self._run_and_read(answer.contestant, read)[1]
        return (
            listed + read(answer.omitted.text())
            if listed is not None and answer.omitted
            else listed
        )

    def _get_answer(self, contestant: Contestant, with_digest: bool) -> Answer:
        if with_digest and contestant.can_write:
            outcome, digest = self._run_and_read(contestant, self._kind.digest_of)
            answer = Answer(contestant, outcome, None if digest is None else digest.count, digest)
        else:
            job = make_job(self._cell, self._data, contestant, None)
            outcome = self._runner.measure(contestant, job, self._limits(contestant))
            answer = Answer(contestant, outcome, outcome.result.get("count"))
        return self._add_omitted(answer) if contestant.omits else answer

    def _add_omitted(self, answer: Answer) -> Answer:
        """Complete an answer that lacks the results which are in every row."""
        if answer.count is None:
            return answer
        omitted, digest = omissions.in_every_row(self._cell, self._data, answer.count), None
        if answer.digest and omitted.n_results <= MAX_DIGESTED:
            digest = answer.digest + self._kind.digest_of(omitted.text())
        return replace(
            answer, count=answer.count + omitted.n_results, digest=digest, omitted=omitted
        )

    def _has_undeclared_omission(self, answer: Answer, right: Answer | None) -> bool:
        """Whether a user's contestant would agree with the right answer if it had an `omits`."""
        if answer.omitted or answer.contestant.info.kind not in ("command", "callable"):
            return False
        right_count = right.count if right else self._known_count
        if right_count in (None, answer.count):
            return False
        completed = self._add_omitted(answer)
        if right is None:
            return completed.count == right_count
        return self._fingerprint(completed) == self._fingerprint(right)

    def _run_and_read(
        self, contestant: Contestant, read: Callable[..., T]
    ) -> tuple[Outcome, T | None]:
        """Run a contestant, and pass its output to `read` through a pipe, with its `dialect`."""
        limits = self._limits(contestant)
        allowance = min((self._expected_count or 0) * PIPE_ALLOWANCE_S, 2 * limits.time_s)
        limits = Limits(time_s=limits.time_s + allowance, memory_mb=limits.memory_mb)

        def write(path: Path) -> Outcome:
            job = make_job(self._cell, self._data, contestant, path)
            return self._runner.measure(contestant, job, limits)

        dialect = Dialect(contestant.comment_starts, self._data.ids(contestant.input_format))
        outcome, found = read_output(self._runner.scratch, write, partial(read, dialect=dialect))
        if outcome.status != "ok":
            return outcome, None
        if isinstance(found, InputError):
            return Outcome("wrong", f"its output cannot be read: {found}", outcome.measures), None
        return outcome, found

    def _limits(self, contestant: Contestant) -> Limits:
        return self._own_limits.get(contestant, self._runner.limits)

    def _limits_with(self, time_s: float) -> Limits:
        memory_mb = max(self._runner.limits.memory_mb, default_limits().memory_mb)
        return Limits(time_s=time_s, memory_mb=memory_mb)
