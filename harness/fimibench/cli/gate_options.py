"""The options that the gate's commands share, and the outputs that these options ask for."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import click

from fimibench.cli.exit_status import NOTHING_MEASURED, REGRESSION, WRONG_ANSWER
from fimibench.gate import output
from fimibench.gate.judge import WORSE, WRONG, Comparison
from fimine.files import open_output, write_all

F = TypeVar("F", bound=Callable[..., Any])

OUTPUT_FORMATS = {
    "markdown": (output.to_markdown, "Markdown, for a pull request or GITHUB_STEP_SUMMARY"),
    "json": (output.to_json, "JSON"),
    "benchmark_json": (output.to_benchmark_json, "the JSON that github-action-benchmark reads"),
}


def parse_percentage(_: click.Context, __: click.Parameter, text: str) -> float:
    # The sign is required, since a bare 0.5 could mean either 0.5% or 50%.
    if not (match := re.fullmatch(r"(\d{1,6}\.?\d*|\.\d+) *%", text.strip())):
        raise click.BadParameter(f"{text!r} is not a percentage, such as 5%")
    return float(match[1]) / 100


threshold_option = click.option(
    "--threshold",
    default="5%",
    show_default=True,
    callback=parse_percentage,
    help="The smallest change of time or memory that counts.",
)


def output_options(command: F) -> F:
    """Give a command an option for each of the output formats."""
    for name, (_, words) in reversed(OUTPUT_FORMATS.items()):
        command = click.option(
            f"--{name.replace('_', '-')}",
            type=click.Path(dir_okay=False, writable=True, allow_dash=True, path_type=Path),
            callback=_require_folder,
            help=f"Write {words}. The file - prints it instead of the table.",
        )(command)
    return command


def _require_folder(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    if path and not path.parent.is_dir():
        raise click.BadParameter(f"there is no folder {path.parent}")
    return path


def write_outputs(comparison: Comparison, files: dict[str, Path | None], table: bool) -> None:
    """Write the files, and print those named `-`. If there is none, `table` prints the table."""
    printed = []
    for name, path in files.items():
        if str(path) == "-":
            printed.append(OUTPUT_FORMATS[name][0](comparison))
        elif path:
            with open_output(path) as file:
                write_all(file, OUTPUT_FORMATS[name][0](comparison).encode())
    if table and not printed:
        printed.append(output.to_text(comparison))
    # A reader that exits early, such as `head`, must not turn a failure into success.
    with suppress(BrokenPipeError):
        click.echo("".join(printed), nl=False)


def report_and_exit(comparison: Comparison, files: dict[str, Path | None]) -> None:
    """Write the outputs and, unless the gate has passed, exit with the status for its verdict."""
    write_outputs(comparison, files, table=True)
    if comparison.has(*WRONG):
        raise SystemExit(WRONG_ANSWER)
    if comparison.has(*WORSE):
        raise SystemExit(REGRESSION)
    if comparison.is_empty:
        raise SystemExit(NOTHING_MEASURED)
