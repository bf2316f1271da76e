"""`fimibench compile`: fill the cache of compiled code ahead of time."""

import logging
import pkgutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from importlib import import_module

import click

import fimine
from fimibench.cli.summaries import SUMMARIES
from fimine.kinds import KINDS
from fimine.miners import list_miners
from fimine.native.cache import cache_folder
from fimine.native.jit import entries_of
from fimine.runtime.resources import usable_cores


@click.command(
    help=f"{SUMMARIES['compile']} The code fits this processor. FIMINE_CACHE_DIR sets the cache."
)
def compile() -> None:
    folder = cache_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise fimine.InputError(
            f"cannot write to {folder} ({error.strerror}); set FIMINE_CACHE_DIR to another folder"
        ) from None
    # The miners take longest, so they start first.
    modules = [miner.module for kind in KINDS for miner in list_miners(kind)]
    modules += [module.name for module in pkgutil.walk_packages(fimine.__path__, "fimine.")]
    with ProcessPoolExecutor(usable_cores()) as pool:
        n_entries = sum(pool.map(_compile_module, dict.fromkeys(modules)))
    click.echo(f"The code of {n_entries} functions is in {folder}")


def _compile_module(name: str) -> int:
    """Compile those entries of a module that the cache lacks, and return how many it has in all."""
    logging.getLogger("fimine").handlers = [logging.NullHandler()]
    entries = []
    with suppress(ImportError, fimine.InputError):  # It needs an extra that is not installed.
        entries = [
            entry for entry in entries_of(import_module(name)) if entry.signature is not None
        ]
    for entry in entries:
        entry.load(entry.signature or ())
    return len(entries)
