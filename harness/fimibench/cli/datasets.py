"""The command `fimibench datasets`, which lists, fetches, describes and generates datasets."""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import click

from fimibench.datasets import GENERATORS, catalog, get_entry, locate, make_generator, obtain
from fimine.data.support import Support
from fimine.errors import InputError
from fimine.kinds import KINDS
from fimine.readers.formats import GRAPHS, TRANSACTIONS, recognise
from fimine.search.kind import Data, Kind

# `describe` reads a file as the data of this kind, unless a flag or the file's name says otherwise.
DEFAULT_KIND = KINDS["itemsets"]
KIND_BY_FLAG = {kind.data.config_key: kind for kind in KINDS.values() if kind is not DEFAULT_KIND}

data_dir_option = click.option(
    "--data-dir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Look for catalog datasets in this folder and its subfolders first.",
)


@click.group()
def datasets() -> None:
    """List, fetch, describe and generate datasets."""


@datasets.command("list")
@data_dir_option
def list_(data_dir: Path | None) -> None:
    """List the catalog, and where each dataset is on this machine."""
    rows = [["name", "family", "size", "location"]]
    for entry in catalog().values():
        shape = ", ".join(f"{n:,} {key}" for key, n in entry.shape.items() if key != "mean_length")
        status = "to generate" if entry.generated else "to fetch" if entry.url else "no address"
        rows.append([entry.label, entry.family, shape, str(locate(entry, data_dir) or status)])
    _print_table(rows)


@datasets.command()
@click.argument("names", nargs=-1, required=True)
@data_dir_option
def fetch(names: tuple[str, ...], data_dir: Path | None) -> None:
    """Download or generate catalog datasets if necessary, and print the path of each."""
    failures = []
    for entry in [get_entry(name) for name in names]:
        try:
            click.echo(obtain(entry, data_dir))
        except InputError as error:
            failures.append(str(error))
    if failures:
        raise InputError("\n".join(failures))


def _data_type_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Add a flag, such as `--graph`, for each type of data other than the default one."""
    for flag, kind in reversed(KIND_BY_FLAG.items()):
        help = f"Read each file as a {kind.data.noun}, not as {DEFAULT_KIND.data.noun}."
        command = click.option(f"--{flag}", is_flag=True, help=help)(command)
    return command


@datasets.command()
@click.argument("sources", metavar="FILE_OR_NAME...", nargs=-1, required=True)
@click.option(
    "--support",
    "supports",
    multiple=True,
    help="Also count the itemsets at this support. The option may be repeated.",
)
@_data_type_flags
@data_dir_option
def describe(
    sources: tuple[str, ...], supports: tuple[str, ...], data_dir: Path | None, **flags: bool
) -> None:
    """Print the size of files or catalog datasets, and the number of their itemsets."""
    thresholds = [Support.parse(support) for support in supports]
    given = [flag for flag in KIND_BY_FLAG if flags[flag]]
    if len(given) > 1:
        raise InputError(f"--{given[0]} and --{given[1]} cannot be used together")
    for source in sources:
        path, title, kind = _find_source(source, data_dir)
        kind = KIND_BY_FLAG[given[0]] if given else kind
        content = kind.data.read(path)
        shape = content.describe()
        click.echo(title)
        _print_table([key.replace("_", " "), f"{round(n, 2):,}"] for key, n in shape.items())
        if thresholds and kind.has_support:
            n_rows = int(shape[kind.data.figures[0]])
            _print_counts(kind, content, [threshold.count(n_rows) for threshold in thresholds])


def _generators_help() -> str:
    lines = ["\b", "Generators and their parameters:"]
    for name, generator in GENERATORS.items():
        fields = generator.model_fields.items()
        keys = [
            k if f.is_required() or f.default is None else f"{k}={f.default}" for k, f in fields
        ]
        lines.append(f"  {name:12}{' '.join(keys[1:])}")
    return "\n".join(lines)


@datasets.command(epilog=_generators_help())
@click.argument("name")
@click.argument("params", metavar="[KEY=VALUE]...", nargs=-1)
@click.option("--seed", type=int, help="The same seed gives the same data.  [default: 1]")
@click.option(
    "-o",
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write to this file instead of standard output.",
)
def generate(name: str, params: tuple[str, ...], seed: int | None, out: Path | None) -> None:
    """Write seeded data. NAME is a generator, or a Quest name such as T10I4D100K."""
    values: dict[str, float] = {} if seed is None else {"seed": seed}
    for param in params:
        key, _, text = param.partition("=")
        try:
            values[key] = int(text) if text.isdigit() else float(text)
        except ValueError:
            raise InputError(f"{param!r} is not of the form KEY=NUMBER, as in rows=1000") from None
    generator = make_generator(name, values)
    out = None if str(out) == "-" else out
    generator.write(out or sys.stdout.buffer)
    if out:
        click.echo(f"Wrote {generator.label()} to {out}", err=True)


def _find_source(source: str, data_dir: Path | None) -> tuple[Path, str, Kind]:
    """Return the file that a path or a catalog name stands for, its title, and its likely kind."""
    path = Path(source)
    if source not in catalog() and not path.exists() and (path.suffix or path.parent.name):
        raise InputError(f"{source}: no such file")
    if path.is_dir() or not path.exists():
        entry = get_entry(source)
        return obtain(entry, data_dir), entry.label, KINDS[entry.kind]
    kinds = [KINDS[entry.kind] for entry in catalog().values() if entry.file == path.name]
    if recognise(GRAPHS, b"", path.name) and not recognise(TRANSACTIONS, b"", path.name):
        kinds.append(KINDS["cliques"])
    return path, source, kinds[0] if kinds else DEFAULT_KIND


def _print_counts(kind: Kind, content: Data, supports: list[int]) -> None:
    rows = [["support", *kind.tasks]]
    for support in supports:
        counts = [kind.find(content, min_support=support, task=task).count() for task in kind.tasks]
        rows.append([f"{number:,}" for number in (support, *counts)])
    _print_table(rows)


def _print_table(table: Iterable[Sequence[str]]) -> None:
    rows = list(table)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  " + "  ".join(map(str.ljust, row, widths)).rstrip())
