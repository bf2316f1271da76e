"""What a run says about each contestant in each cell, in the form that the gate compares."""

import hashlib
from dataclasses import dataclass, field
from typing import Self

from fimibench.store import Instructions, Manifest, Row, Run, Status, Verified, WorkRow
from fimibench.store.cell import Cell, dataset_of, describe_dataset, pairs
from fimibench.wording import OUTPUTS

INSTRUCTIONS = "instructions"  # The name of a command's only work counter.


@dataclass
class CellSummary:
    """The answer, the work counters and the measurements of one contestant in one cell."""

    miner: str = ""  # The contestant's label.
    title: str = ""  # The cell in the words of the config, such as "chess, closed, 80%".
    is_command: bool = False
    threshold: float | None = None  # That of the config, if it sets one.
    data: str | None = None  # The hash of the input.
    machine: str = ""  # It includes the method of measuring, if that is not the usual one.
    status: Status = "ok"
    note: str = ""
    count: int | None = None
    digest: str | None = None
    verified: Verified = "none"
    # The counters "nodes", "cells" (the stored name of the elements touched) and "instructions".
    work: dict[str, int] = field(default_factory=dict)
    toolchain: str | None = None  # The tools under which the instructions were counted.
    # The values of "time" and of "memory", by the number of the repeat.
    values: dict[str, dict[int, float]] = field(default_factory=dict)
    start_up_s: float = 0.0  # The time that the contestant's server takes to start.

    @classmethod
    def empty(cls, miner: str, cell: Cell, manifest: Manifest) -> Self:
        """A summary with what the manifest says about a cell, and no measurements yet."""
        support, threshold = str(cell.support or ""), None
        for series in manifest.series:
            same = (series.dataset, pairs(series.params), series.task) == (*cell[:2], cell.task)
            if same and (cell.support in series.supports or not series.supports):
                support = series.supports.get(cell.support or 0, support)
                threshold = series.threshold
                break
        words = [
            describe_dataset(cell.dataset, dict(cell.params)),
            cell.task,
            support and (support if support.endswith("%") else f"support {support}"),
            f"{cell.threads} threads" if cell.threads > 1 else "",
            OUTPUTS[cell.output],
        ]
        is_command = any(c.label == miner and c.kind == "command" for c in manifest.contestants)
        return cls(miner, ", ".join(filter(None, words)), is_command, threshold)

    def add(self, row: Row) -> None:
        """Take in one repeat. After the first failure, the summary no longer changes."""
        if self.status != "ok":
            return
        self.status, self.note, self.count = row.status, row.note, row.count
        self.digest, self.verified = row.digest, row.verified
        if row.status != "ok" or row.job_s is None:
            return
        if row.instructions:
            self.add_instructions(row.instructions)
        self.start_up_s = (row.process_s or row.job_s) - row.job_s
        # The time that the job spent waiting for a core says nothing about its code, so it is
        # subtracted. With several threads it is not: the remainder would be the sum of their
        # times, however well they overlap.
        seconds = row.job_s - (row.queued_s or 0) if row.threads == 1 else row.job_s
        for measure, value in (("time", seconds), ("memory", row.job_mb)):
            if value is not None:
                self.values.setdefault(measure, {})[row.repeat] = value

    def add_instructions(self, instructions: Instructions) -> None:
        self.work[INSTRUCTIONS], self.toolchain = instructions.count, instructions.toolchain


CellSummaries = dict[str, CellSummary]  # The keys are made by `summary_name`.


def summary_name(miner: str, cell: Cell) -> str:
    """Such as "lcm: chess, all, support 2000". It leaves out the machine, to match across runs.

    These names are the keys in the file of `check --expect`, so they must not change.
    """
    return ", ".join(filter(None, [f"{miner}: {cell}", OUTPUTS[cell.output]]))


def answer_id(name: str, count: int, digest: str | None) -> str:
    """The word by which a config accepts one particular answer in the cell of this name.

    Configs contain these words, so they must not change.
    """
    return "answer-" + hashlib.sha256(f"{name} {count} {digest}".encode()).hexdigest()[:8]


def summaries_of(run: Run) -> CellSummaries:
    """Gather the rows of a run into one summary for each contestant in each cell."""
    work = {work_key(counted): counted for counted in run.work}
    method = "" if run.manifest.method == "fork" else f", by {run.manifest.method}"
    summaries: CellSummaries = {}
    for row in run.rows:
        cell = Cell.from_row(row, run)
        name = summary_name(row.miner, cell)
        if name not in summaries:
            summary = summaries[name] = CellSummary.empty(row.miner, cell, run.manifest)
            summary.data = dataset_of(row, run).sha256 or None
            summary.machine = cell.machine + method
            if counted := work.get(work_key(row)):
                summary.work = {"nodes": sum(counted.nodes), "cells": sum(counted.cells)}
        summaries[name].add(row)
    return summaries


def work_key(row: Row | WorkRow) -> tuple[object, ...]:
    """Work is counted once for all the cells that differ only in their threads or output."""
    return row.dataset, pairs(row.params), row.task, row.support, row.miner
