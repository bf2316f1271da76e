"""What a run says about each contestant in each cell, in the form that the gate compares."""

from dataclasses import dataclass, field

from fimibench.store import Row, Run, Status, WorkRow
from fimibench.store.cell import Cell, dataset_of, pairs
from fimibench.wording import OUTPUTS


@dataclass
class CellSummary:
    """The answer, the work counters and the measurements of one contestant in one cell."""

    data: str | None = None  # The hash of the input.
    machine: str = ""  # It includes the method of measuring, if that is not the usual one.
    status: Status = "ok"
    note: str = ""
    count: int | None = None
    digest: str | None = None
    # The counter "nodes", and the elements touched under their stored name, "cells".
    work: dict[str, int] = field(default_factory=dict)
    # The values of "time" and of "memory", by the number of the repeat.
    values: dict[str, dict[int, float]] = field(default_factory=dict)
    start_up_s: float = 0.0  # The time that the contestant's server takes to start.

    def add(self, row: Row) -> None:
        """Take in one repeat. After the first failure, the record no longer changes."""
        if self.status != "ok":
            return
        self.status, self.note, self.count = row.status, row.note, row.count
        self.digest = row.digest
        if row.status != "ok" or row.job_s is None:
            return
        self.start_up_s = (row.process_s or row.job_s) - row.job_s
        # The time that the job spent waiting for a core says nothing about its code, so it is
        # subtracted. With several threads it is not: the remainder would be the sum of their
        # times, however well they overlap.
        seconds = row.job_s - (row.queued_s or 0) if row.threads == 1 else row.job_s
        for measure, value in (("time", seconds), ("memory", row.job_mb)):
            if value is not None:
                self.values.setdefault(measure, {})[row.repeat] = value


CellSummaries = dict[str, CellSummary]  # The keys are made by `summary_name`.


def summary_name(miner: str, cell: Cell) -> str:
    """Such as "lcm: chess, all, support 2000". It leaves out the machine, to match across runs.

    These names are the keys in the file of `check --expect`, so they must not change.
    """
    return ", ".join(filter(None, [f"{miner}: {cell}", OUTPUTS[cell.output]]))


def summaries_of(run: Run) -> CellSummaries:
    """Gather the rows of a run into one record for each contestant in each cell."""
    work = {_work_key(counted): counted for counted in run.work}
    method = "" if run.manifest.method == "fork" else f", by {run.manifest.method}"
    cell_summaries: CellSummaries = {}
    for row in run.rows:
        cell = Cell.from_row(row, run)
        name = summary_name(row.miner, cell)
        if name not in cell_summaries:
            cell_summaries[name] = CellSummary(
                dataset_of(row, run).sha256 or None, cell.machine + method
            )
            if counted := work.get(_work_key(row)):
                cell_summaries[name].work = {
                    "nodes": sum(counted.nodes),
                    "cells": sum(counted.cells),
                }
        cell_summaries[name].add(row)
    return cell_summaries


def _work_key(row: Row | WorkRow) -> tuple[object, ...]:
    """Work is counted once for all the cells that differ only in their threads or output."""
    return row.dataset, pairs(row.params), row.task, row.support, row.miner
