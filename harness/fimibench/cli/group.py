"""The `fimibench` command: finds the subcommand, prints notices, and sets the exit status."""

import importlib
import logging
import sys
from typing import Any

import click

from fimibench.cli.exit_status import BAD_INPUT, INTERRUPTED
from fimibench.cli.signals import discard_stdout
from fimibench.cli.startup import prepare_to_mine
from fimibench.cli.summaries import SUMMARIES
from fimine import InputError

MINING_COMMANDS = ("mine", "rules", "cliques")


class LazyGroup(click.Group):
    """Imports the command NAME from `fimibench.cli.NAME`, only when it is called."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUMMARIES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in SUMMARIES:
            return None
        if cmd_name in MINING_COMMANDS and "numpy" not in sys.modules:
            prepare_to_mine()
        module = importlib.import_module(f"fimibench.cli.{cmd_name}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(SUMMARIES.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo("fimibench: interrupted", err=True)
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            discard_stdout()
            ctx.exit(0)
        except (InputError, OSError, MemoryError) as error:
            click.echo(f"fimibench: error: {_describe(error)}", err=True)
            ctx.exit(BAD_INPUT)


class StderrHandler(logging.Handler):
    """Looks up `sys.stderr` for every notice, since a progress bar may have replaced it."""

    def emit(self, record: logging.LogRecord) -> None:
        print(f"fimibench: {record.getMessage()}", file=sys.stderr, flush=True)


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) or "out of memory"


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fimibench", prog_name="fimibench")
def main() -> None:
    """Benchmark frequent-itemset miners and clique enumerators."""
    for name in ("fimibench", "fimine"):
        logging.getLogger(name).handlers = [StderrHandler()]
