"""The file of `check --expect`: answers and work counters, which no noise can change."""

import json
import logging
from collections.abc import Collection
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from fimibench.config.schema import Config
from fimibench.gate import callgrind
from fimibench.gate.cell_summaries import CellSummaries, CellSummary, summaries_of, summary_name
from fimibench.gate.findings import Comparison
from fimibench.gate.judge import Criteria, compare_summaries
from fimibench.gate.paired import planned_cells
from fimibench.measure.runner import JobRunner, choose_method
from fimibench.plan.series import Plan, make_plan
from fimibench.run.execution import prepare_inputs, run_plan
from fimibench.store.scratch import scratch_folder
from fimibench.terminal import Progress
from fimine import InputError
from fimine.files import open_output, write_all

log = logging.getLogger("fimibench")


class Expected(BaseModel):
    """One entry of the file. The fields mean what those of `CellSummary` mean."""

    data: str
    count: int | None = None
    digest: str | None = None
    work: dict[str, int] = {}
    toolchain: str | None = None


def run_once(
    config: Config,
    counted: Collection[str] | None,
    out: Path,
    data_dir: Path | None,
    progress: Progress,
) -> CellSummaries:
    """Run each cell once, on the code as it is installed.

    The instructions of commands are counted in the cells named in `counted`, or with None in all.
    """
    config.repeats, config.counters = 1, True
    plan = make_plan(config)
    run = run_plan(plan, out, data_dir, (), progress)
    summaries = summaries_of(run) if run else {}
    commands = {
        name: summary
        for name, summary in summaries.items()
        if summary.is_command and summary.status == "ok" and (counted is None or name in counted)
    }
    if commands and not callgrind.is_installed():
        log.warning("instructions cannot be counted, because %s", callgrind.NOT_INSTALLED)
    elif commands:
        _count_instructions(plan, commands, data_dir, progress)
    return summaries


def _count_instructions(
    plan: Plan, commands: CellSummaries, data_dir: Path | None, progress: Progress
) -> None:
    with scratch_folder() as scratch:
        inputs, _ = prepare_inputs(plan, scratch, data_dir, progress)
        prepared = [(one, inputs[one.source]) for one in plan.series if one.source in inputs]
        runner = JobRunner(scratch, plan.limits, choose_method())
        with closing(runner.servers):
            for cell, data, contestants in planned_cells(prepared):
                for contestant in contestants:
                    if (name := summary_name(contestant.label, cell)) not in commands:
                        continue
                    progress.say(f"Counting the instructions of {name}")
                    try:
                        counts = callgrind.count_instructions(cell, data, contestant, runner)
                        commands[name].add_instructions(counts.total())
                    except callgrind.CannotProfile as error:
                        log.warning("they cannot be counted, because %s", error)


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
    # The file's answers count as right, so that no change of one can pass as a repair.
    return {
        cell: CellSummary(**expected.model_dump(), verified="digest")
        for cell, expected in cells.items()
    }


def write_expected(path: Path, cell_summaries: CellSummaries) -> None:
    """Write each cell on a line of its own, so that a diff shows which cells have changed."""
    lines = (
        f" {json.dumps(cell)}: {Expected(**vars(summary)).model_dump_json(exclude_defaults=True)}"
        for cell, summary in sorted(cell_summaries.items())
    )
    with open_output(path) as file:
        write_all(file, ("{\n" + ",\n".join(lines) + "\n}\n").encode())


def without_instructions(expected: CellSummaries) -> CellSummaries:
    return {
        name: replace(summary, work={}, toolchain=None) if summary.toolchain else summary
        for name, summary in expected.items()
    }


def compare_expected(
    path: Path, expected: CellSummaries, summaries: CellSummaries, criteria: Criteria
) -> Comparison:
    findings = compare_summaries(expected, summaries, criteria)
    comparison = Comparison(str(path), "this code", findings)
    if comparison.result == "Inconclusive":
        comparison.advice.append(
            "Instructions can be compared only under the same toolchain. Use that of the file, "
            "write the file anew with --update, or give --no-instructions."
        )
    elif any(finding.verdict != "ok" for finding in findings):
        comparison.advice.append("If the change is intended, run this again with --update.")
    commands = (name for name, summary in summaries.items() if summary.is_command)
    if any(name in expected and not expected[name].toolchain for name in commands):
        comparison.notes.append(
            "The speed of a command is checked only where the file has its count of instructions."
        )
    return comparison
