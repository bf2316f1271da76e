"""`fimibench compare`: compares two stored runs."""

from pathlib import Path

import click

from fimibench.cli.gate_options import (
    output_options,
    percentage,
    report_and_exit,
    threshold_option,
)
from fimibench.cli.summaries import SUMMARIES
from fimibench.config.values import as_list
from fimibench.gate.judge import Criteria, are_paired, compare_runs
from fimibench.store import read_run


@click.command(help=SUMMARIES["compare"])
@click.argument("base_run", type=click.Path(path_type=Path))
@click.argument("new_run", type=click.Path(path_type=Path))
@threshold_option
@click.option(
    "--drift",
    default="10%",
    show_default=True,
    callback=percentage,
    help="How much the machine's own speed may differ between the runs.",
)
@click.option(
    "--accept",
    metavar="ID",
    multiple=True,
    help="Accept the change of answer that has this id. It can be repeated.",
)
@output_options
def compare(
    base_run: Path,
    new_run: Path,
    threshold: float | None,
    drift: float,
    accept: tuple[str, ...],
    **files: Path | None,
) -> None:
    base, head = read_run(base_run), read_run(new_run)
    accepted = frozenset([*accept, *map(str, as_list(head.manifest.config.get("accept", [])))])
    paired = are_paired(base, head)
    comparison = compare_runs(base, head, Criteria(threshold, accepted, None if paired else drift))
    if comparison.result == "Inconclusive":
        comparison.advice.append(
            "To decide, run the check again with a larger --budget."
            if paired
            else "To decide, run both again with more repeats, such as 'repeats: 10' in the "
            "config, or measure the two revisions in pairs with 'fimibench check'."
        )
    if comparison.answer_ids:
        options = " ".join(f"--accept {answer_id}" for answer_id in comparison.answer_ids)
        comparison.advice.append(f"If the change of answer is meant, add {options}")
    report_and_exit(comparison, files)
