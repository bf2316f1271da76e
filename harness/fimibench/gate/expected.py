"""A file of answers and work counters, which are the same on every machine."""

import json
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from fimibench.config.schema import Config
from fimibench.gate.judge import Comparison, compare_records
from fimibench.gate.records import Record, Records, records_of
from fimibench.plan.series import make_plan
from fimibench.run.execution import run_plan
from fimibench.terminal import Progress
from fimine import InputError


class Expected(BaseModel):
    data: str
    count: int | None = None
    digest: str | None = None
    work: dict[str, int] = {}


def take_records(config: Config, out: Path, data_dir: Path | None, progress: Progress) -> Records:
    """Run each cell once, on the code as it is installed."""
    config.repeats, config.counters = 1, True
    run = run_plan(make_plan(config), out, data_dir, (), progress)
    return records_of(run) if run else {}


def read_expected(path: Path) -> Records:
    if not path.exists():
        raise InputError(f"there is no file {path}; make it with --update")
    text = path.read_text("utf-8-sig", "replace").strip() or "{}"
    try:
        cells = TypeAdapter(dict[str, Expected]).validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join([*map(str, first["loc"]), first["msg"]])
        raise InputError(
            f"{path} does not hold what --update writes ({cause}); mend it or delete it"
        ) from None
    return {cell: Record(**expected.model_dump()) for cell, expected in cells.items()}


def write_expected(path: Path, records: Records) -> None:
    """One cell a line, so that a diff shows which have changed."""
    lines = (
        f" {json.dumps(cell)}: {Expected(**vars(record)).model_dump_json(exclude_defaults=True)}"
        for cell, record in sorted(records.items())
    )
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8", newline="\n")


def compare_expected(path: Path, expected: Records, records: Records) -> Comparison:
    comparison = Comparison(str(path), "this code", compare_records(expected, records, None), [])
    if any(finding.verdict != "ok" for finding in comparison.findings):
        comparison.notes.append("If the change is meant, run this again with --update.")
    return comparison
