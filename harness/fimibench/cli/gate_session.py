"""What the commands that build revisions share: `check`, `bisect` and `history --backfill`."""

import logging
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from fimibench.cli.exit_status import NOTHING_MEASURED
from fimibench.cli.signals import treat_termination_as_interrupt
from fimibench.config.loading import load_config
from fimibench.gate import callgrind
from fimibench.gate.checker import Checker, Settings
from fimibench.gate.judge import Criteria
from fimibench.gate.revisions import CannotCompare
from fimibench.store.scratch import scratch_folder
from fimibench.terminal import Progress
from fimibench.wording import printable
from fimine import InputError

log = logging.getLogger("fimibench")


def load_settings(
    config: str,
    threshold: float | None,
    budget: float | None,
    data_dir: Path | None,
    instructions: bool = False,
) -> Settings:
    if instructions and not callgrind.is_installed():
        raise InputError(f"instructions cannot be counted, because {callgrind.NOT_INSTALLED}")
    loaded = load_config(config)
    criteria = Criteria(threshold, frozenset(loaded.accept))
    return Settings(loaded, criteria, budget, data_dir, instructions)


@contextmanager
def open_checker(
    settings: Settings, on_failure: Callable[[CannotCompare], None] | None = None
) -> Iterator[Checker]:
    """Yield a checker with a scratch folder. If revisions cannot be compared, say why and exit."""
    treat_termination_as_interrupt()
    with scratch_folder() as scratch, closing(Progress()) as progress:
        try:
            with closing(Checker(settings, scratch, progress)) as checker:
                yield checker
        except CannotCompare as error:
            lines = map(printable, error.build_output.splitlines())
            log.error("error: %s", "\n  ".join([str(error), *lines]))
            if on_failure:
                on_failure(error)
            raise SystemExit(NOTHING_MEASURED) from None
