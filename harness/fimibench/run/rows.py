"""A cell: one problem at one number of threads, and the jobs and rows that belong to it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fimibench.contestants.base import Contestant, Job
from fimibench.measure.runner import Outcome
from fimibench.plan.inputs import Input
from fimibench.store import Output, Row, Verified
from fimibench.wording import describe_cell

MEASURES = ("job_s", "process_s", "cpu_s", "peak_mb", "job_mb")


@dataclass(frozen=True)
class Cell:
    data: Input
    task: str
    support: int | None
    threads: int
    output: Output

    def __str__(self) -> str:
        info = self.data.info
        return describe_cell(info.name, info.params, self.task, self.support, self.threads)

    def job(self, contestant: Contestant, output: Path | None) -> Job:
        return Job(
            input=str(self.data.file(contestant.input_format)),
            output=str(output) if output else None,
            task=self.task,
            support=self.support,
            rows=self.data.info.rows,
            threads=self.threads,
        )

    def keys(self, contestant: Contestant) -> dict[str, Any]:
        """The fields by which a stored line names this problem and a contestant."""
        return {
            "dataset": self.data.info.name,
            "params": self.data.info.params,
            "task": self.task,
            "support": self.support,
            "miner": contestant.label,
        }

    def row(
        self,
        contestant: Contestant,
        repeat: int,
        outcome: Outcome,
        count: int | None = None,
        verified: Verified = "none",
    ) -> Row:
        measures: dict[str, Any] = dict.fromkeys(MEASURES) | outcome.measures
        return Row(
            **self.keys(contestant),
            **measures,
            threads=self.threads,
            output=self.output,
            repeat=repeat,
            status=outcome.status,
            count=count,
            verified=verified,
            timed=outcome.result.get("timed", "job"),
            note=outcome.note,
        )
