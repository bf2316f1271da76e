"""`fimibench miners`: lists the miners of each kind of pattern."""

import click

from fimine.miners import TASKS, Miner, Option, list_miners


@click.command()
def miners() -> None:
    """List the miners with their tasks, options and sources. A star marks a default value."""
    for kind in TASKS:
        click.secho(f"Miners of {kind}\n", bold=True)
        listed = list_miners(kind)
        width = max(len(miner.name) for miner in listed)
        for miner in listed:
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
