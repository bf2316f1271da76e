"""All that a run knows of one contestant in one cell, in the form in which it is compared."""

from dataclasses import dataclass, field
from typing import NamedTuple

from fimibench.store import Output, Row, Run, Status
from fimibench.store.cell import ParamPairs, pairs
from fimibench.wording import OUTPUTS, describe_cell


class Key(NamedTuple):
    dataset: str
    params: ParamPairs
    task: str
    support: int | None
    threads: int
    output: Output
    miner: str

    @classmethod
    def of(cls, row: Row) -> "Key":
        problem = row.dataset, pairs(row.params), row.task, row.support
        return cls(*problem, row.threads, row.output, row.miner)

    def __str__(self) -> str:
        cell = describe_cell(self.dataset, dict(self.params), self.task, self.support, self.threads)
        return ", ".join(filter(None, [f"{self.miner}: {cell}", OUTPUTS[self.output]]))


@dataclass
class Record:
    data: str | None = None  # The hash of the input.
    machine: str = ""  # With the method of measuring, if that is not the usual one.
    status: Status = "ok"
    note: str = ""
    count: int | None = None
    digest: str | None = None
    work: dict[str, int] = field(default_factory=dict)
    # Each measure's values, by repeat.
    values: dict[str, dict[int, float]] = field(default_factory=dict)
    start_up_s: float = 0.0  # of its server

    def add(self, row: Row) -> None:
        if self.status != "ok":
            return
        self.status, self.note, self.count = row.status, row.note, row.count
        self.digest = row.digest
        if row.status != "ok" or row.job_s is None:
            return
        self.start_up_s = (row.process_s or row.job_s) - row.job_s
        # The time that other processes kept the job from a core says nothing of its code.
        # But with several threads, what is left would be their sum, however well they overlap.
        seconds = row.job_s - (row.queued_s or 0) if row.threads == 1 else row.job_s
        for measure, value in (("time", seconds), ("memory", row.job_mb)):
            if value is not None:
                self.values.setdefault(measure, {})[row.repeat] = value


Records = dict[str, Record]  # By the cell's name, which is that of its `Key`.


def records_of(run: Run) -> Records:
    hashes = {(info.name, pairs(info.params)): info.sha256 for info in run.manifest.datasets}
    work = {
        (line.dataset, pairs(line.params), line.task, line.support, line.miner): line
        for line in run.work
    }
    method = "" if run.manifest.method == "fork" else f", by {run.manifest.method}"
    records: dict[Key, Record] = {}
    for row in run.rows:
        key = Key.of(row)
        if key not in records:
            records[key] = Record(hashes.get(key[:2]), f"{run.machine_of(row)}{method}")
            if line := work.get((key.dataset, key.params, key.task, key.support, key.miner)):
                records[key].work = {"nodes": sum(line.nodes), "cells": sum(line.cells)}
        records[key].add(row)
    return {str(key): record for key, record in records.items()}
