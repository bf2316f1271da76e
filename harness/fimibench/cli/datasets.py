"""`fimibench datasets`: list, fetch, describe and generate."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

import fimine
from fimibench import datasets as data
from fimine.data.support import Support
from fimine.errors import InputError

GRAPH_SUFFIXES = {".clq", ".col", ".dimacs", ".graph", ".metis", ".mtx", ".edges"}

data_dir_option = click.option(
    "--data-dir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Look here first, subfolders included.",
)


@click.group()
def datasets() -> None:
    """List, fetch, describe and generate datasets."""


@datasets.command("list")
@data_dir_option
def list_(data_dir: Path | None) -> None:
    """List the catalog, and where each dataset is on this machine."""
    rows = [["name", "family", "shape", "where"]]
    for entry in data.catalog().values():
        shape = ", ".join(f"{n:,} {key}" for key, n in entry.shape.items() if key != "mean_length")
        absent = "to generate" if entry.generated else "to fetch" if entry.url else "no address"
        rows.append([entry.label, entry.family, shape, str(data.locate(entry, data_dir) or absent)])
    _print_table(rows)


@datasets.command()
@click.argument("names", nargs=-1, required=True)
@data_dir_option
def fetch(names: tuple[str, ...], data_dir: Path | None) -> None:
    """Get catalog datasets that are not on this machine, and print the path of each."""
    failures = []
    for entry in [data.get_entry(name) for name in names]:
        try:
            click.echo(data.obtain(entry, data_dir))
        except InputError as error:
            failures.append(str(error))
    if failures:
        raise InputError("\n".join(failures))


@datasets.command()
@click.argument("sources", metavar="FILE_OR_NAME...", nargs=-1, required=True)
@click.option("--support", "supports", multiple=True, help="Also count the itemsets; repeatable.")
@click.option("--graph", is_flag=True, help="Read edge lists, not transactions.")
@data_dir_option
def describe(
    sources: tuple[str, ...], supports: tuple[str, ...], graph: bool, data_dir: Path | None
) -> None:
    """Print the size of files or catalog datasets, and the number of their itemsets."""
    thresholds = [Support.parse(support) for support in supports]
    for source in sources:
        path, title, is_graph = _find(source, data_dir)
        shape = data.describe(path, "cliques" if graph or is_graph else "itemsets")
        click.echo(title)
        _print_table([key.replace("_", " "), f"{round(n, 2):,}"] for key, n in shape.items())
        if thresholds and "rows" in shape:
            _print_counts(path, [threshold.count(int(shape["rows"])) for threshold in thresholds])


def _generators_help() -> str:
    lines = ["\b", "Generators and their parameters:"]
    for name, generator in data.GENERATORS.items():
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
    help="Write this file, not standard output.",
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
    recipe = data.recipe(name, values)
    out = None if str(out) == "-" else out
    recipe.write(out or sys.stdout.buffer)
    if out:
        click.echo(f"Wrote {recipe.label()} to {out}", err=True)


def _find(source: str, data_dir: Path | None) -> tuple[Path, str, bool]:
    """Return the file that a path or a name stands for, its title, and whether it is a graph."""
    path = Path(source)
    if source not in data.catalog() and not path.exists() and (path.suffix or path.parent.name):
        raise InputError(f"{source}: no such file")
    if path.is_dir() or not path.exists():
        entry = data.get_entry(source)
        return data.obtain(entry, data_dir), entry.label, entry.kind == "cliques"
    graphs = {entry.file for entry in data.catalog().values() if entry.kind == "cliques"}
    return path, source, path.name in graphs or not GRAPH_SUFFIXES.isdisjoint(path.suffixes)


def _print_counts(path: Path, supports: list[int]) -> None:
    transactions = fimine.read_transactions(path)
    tasks = ["all", "closed", "maximal"]
    rows = [["support", *tasks]]
    for support in supports:
        counts = [fimine.find_itemsets(transactions, support, task).count() for task in tasks]
        rows.append([f"{number:,}" for number in (support, *counts)])
    _print_table(rows)


def _print_table(table: Iterable[Sequence[str]]) -> None:
    rows = list(table)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  " + "  ".join(map(str.ljust, row, widths)).rstrip())
