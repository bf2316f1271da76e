"""The file of `check --expect`: answers and work counters, which are the same on every machine."""

import json
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from fimibench.config.schema import Config
from fimibench.gate.cell_summaries import CellSummaries, CellSummary, summaries_of
from fimibench.gate.judge import Comparison, compare_summaries
from fimibench.plan.series import make_plan
from fimibench.run.execution import run_plan
from fimibench.terminal import Progress
from fimine import InputError
from fimine.files import open_output, write_all


class Expected(BaseModel):
    """One entry of the file. The fields mean what those of `CellSummary` mean."""

    data: str
    count: int | None = None
    digest: str | None = None
    work: dict[str, int] = {}


def run_once(config: Config, out: Path, data_dir: Path | None, progress: Progress) -> CellSummaries:
    """Run each cell once, on the code as it is installed."""
    config.repeats, config.counters = 1, True
    run = run_plan(make_plan(config), out, data_dir, (), progress)
    return summaries_of(run) if run else {}


def read_expected(path: Path) -> CellSummaries:
    if not path.exists():
        raise InputError(f"there is no file {path}; create it with --update")
    text = path.read_text("utf-8-sig", "replace").strip() or "{}"
    try:
        cells = TypeAdapter(dict[str, Expected]).validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join([*map(str, first["loc"]), first["msg"]])
        raise InputError(
            f"{path} is not in the format that --update writes ({cause}); correct it or delete it"
        ) from None
    return {cell: CellSummary(**expected.model_dump()) for cell, expected in cells.items()}


def write_expected(path: Path, cell_summaries: CellSummaries) -> None:
    """Write each cell on a line of its own, so that a diff shows which cells have changed."""
    lines = (
        f" {json.dumps(cell)}: {Expected(**vars(summary)).model_dump_json(exclude_defaults=True)}"
        for cell, summary in sorted(cell_summaries.items())
    )
    with open_output(path) as file:
        write_all(file, ("{\n" + ",\n".join(lines) + "\n}\n").encode())


def compare_expected(
    path: Path, expected: CellSummaries, cell_summaries: CellSummaries
) -> Comparison:
    comparison = Comparison(
        str(path), "this code", compare_summaries(expected, cell_summaries, None), []
    )
    if any(finding.verdict != "ok" for finding in comparison.findings):
        comparison.notes.append("If the change is intended, run this again with --update.")
    return comparison
