"""Makes the job that a contestant runs in a cell, and the row that stores the job's outcome."""

from pathlib import Path
from typing import Any

from fimibench.contestants.base import Contestant, Job
from fimibench.measure.runner import Outcome
from fimibench.plan.inputs import Input
from fimibench.store import Row, Verified
from fimibench.store.cell import Cell

MEASURES = ("job_s", "process_s", "cpu_s", "peak_mb", "job_mb")


def make_job(cell: Cell, data: Input, contestant: Contestant, output: Path | None) -> Job:
    """The job that writes the cell's results to `output`, or only counts them if that is None."""
    return Job(
        input=str(data.file(contestant.input_format)),
        output=str(output) if output else None,
        task=cell.task,
        support=cell.support,
        rows=cell.n_rows,
        threads=cell.threads,
        confidence=dict(cell.params).get("confidence"),
    )


def warm_up_job(cell: Cell, data: Input, contestant: Contestant, any_path: Path) -> Job:
    """A job that needs the same code as the timed one. Nothing is written to `any_path`."""
    output = None if contestant.only_counts(cell.output) else any_path
    return make_job(cell, data, contestant, output)


def key_fields(cell: Cell, data: Input, contestant: Contestant) -> dict[str, Any]:
    """The fields by which a `Row` or a `WorkRow` identifies its problem and its contestant."""
    return {
        "dataset": cell.dataset,
        "params": data.info.params,  # in the config's order, whereas the cell's are sorted
        "task": cell.task,
        "support": cell.support,
        "miner": contestant.label,
    }


def make_row(
    cell: Cell,
    data: Input,
    contestant: Contestant,
    repeat: int,
    outcome: Outcome,
    count: int | None = None,
    verified: Verified = "none",
) -> Row:
    """The row that stores the outcome of one repeat."""
    measures: dict[str, Any] = dict.fromkeys(MEASURES) | outcome.measures
    return Row(
        **key_fields(cell, data, contestant),
        **measures,
        threads=cell.threads,
        output=cell.output,
        repeat=repeat,
        status=outcome.status,
        count=count,
        verified=verified,
        timed=outcome.result.get("timed", "job"),
        note=outcome.note,
    )
