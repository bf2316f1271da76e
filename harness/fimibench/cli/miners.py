"""`fimibench miners`: lists the miners of each kind of pattern."""

import click

from fimine.kinds import KINDS
from fimine.miners import Miner, Option, list_miners


@click.command()
def miners() -> None:
    """List the miners with their tasks, options and sources. A star marks a default value."""
    # A miner can serve several kinds. It is described under the first, and only named after that.
    described: set[tuple[str, str]] = set()
    for kind in KINDS.values():
        click.secho(f"Miners of {kind.name}\n", bold=True)
        listed = list_miners(kind.name)
        if repeated := [miner.name for miner in listed if (miner.name, miner.summary) in described]:
            click.echo(f"  {click.style(', '.join(repeated), bold=True)}")
            click.echo(f"  These are described above. Tasks here: {', '.join(kind.tasks)}\n")
        width = max(len(miner.name) for miner in listed)
        for miner in listed:
            if miner.name not in repeated:
                _describe(miner, width)
        described.update((miner.name, miner.summary) for miner in listed)


def _describe(miner: Miner, width: int) -> None:
    click.echo(f"  {click.style(miner.name.ljust(width), bold=True)}  {miner.summary}")
    for line in _details(miner):
        click.echo(f"  {'':{width}}  {line}")
    click.echo()


def _details(miner: Miner) -> list[str]:
    threads = "; runs on several threads" if miner.threaded else ""
    lines = [f"source: {miner.source}", f"tasks: {', '.join(miner.tasks)}{threads}"]
    for name, option in miner.options.items():
        lines += [f"{name}: {_values(option)}", f"    {option.help}"]
    return lines


def _values(option: Option) -> str:
    """An option's values as they are written in a config, with a star after the default."""
    return " | ".join(
        (str(value).lower() if isinstance(value, bool) else str(value))
        + "*" * (value == option.default)
        for value in option.choices
    )
