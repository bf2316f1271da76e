"""The options that the gate's commands share, and the outputs that these options ask for."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import click
from pydantic import TypeAdapter, ValidationError

from fimibench.cli.exit_status import NOTHING_MEASURED, REGRESSION, WRONG_ANSWER
from fimibench.config.values import Seconds, parse_percentage
from fimibench.gate import output
from fimibench.gate.findings import WRONG, Comparison
from fimine.files import open_output, write_all

F = TypeVar("F", bound=Callable[..., Any])

OUTPUT_FORMATS = {
    "markdown": (output.to_markdown, "Markdown, for a pull request or GITHUB_STEP_SUMMARY"),
    "json": (output.to_json, "JSON"),
    "benchmark_json": (output.to_benchmark_json, "the JSON that github-action-benchmark reads"),
}


def percentage(_: click.Context, __: click.Parameter, text: str | None) -> float | None:
    try:
        return None if text is None else parse_percentage(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def _seconds(_: click.Context, __: click.Parameter, text: str | None) -> float | None:
    try:
        return None if text is None else TypeAdapter(Seconds).validate_python(text)
    except ValidationError:
        raise click.BadParameter(f"{text!r} is not a time, such as 45s or 5min") from None


threshold_option = click.option(
    "--threshold",
    metavar="PERCENT",
    callback=percentage,
    help="The smallest change of time or memory that counts.  [default: the config's, or 5%]",
)
budget_option = click.option(
    "--budget",
    metavar="TIME",
    callback=_seconds,
    help="Stop adding repeats to a comparison after this time.  [default: 40s, or more if needed]",
)
data_dir_option = click.option(
    "--data-dir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Look in this folder first for the catalog's datasets.",
)
only_option = click.option(
    "--only",
    metavar="CELL",
    multiple=True,
    help="Measure only these cells, such as 'chess' or 'chess, closed, 80%'. It can be repeated.",
)
profile_option = click.option(
    "--profile", is_flag=True, help="List the functions whose cost rose most in each failing cell."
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
    if comparison.result == "Failed":
        raise SystemExit(WRONG_ANSWER if comparison.has(*WRONG) else REGRESSION)
    if comparison.result != "Passed":
        raise SystemExit(NOTHING_MEASURED)
