import logging
from contextlib import closing

import pytest
from click.testing import CliRunner

from fimibench.cli import main
from fimibench.measure.runner import JobRunner, choose_method
from fimibench.store.machine import default_limits
from lab import Lab


@pytest.fixture
def lab(tmp_path):
    with closing(Lab(tmp_path)) as opened:
        yield opened


@pytest.fixture
def call(monkeypatch):
    """Call the command in this process, and restore the log handlers that it sets."""
    for name in ("fimibench", "fimine"):
        monkeypatch.setattr(logging.getLogger(name), "handlers", [])
    monkeypatch.setattr("fimibench.cli.run.treat_termination_as_interrupt", lambda: None)
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    """One runner for all tests of a file, so that the built-in miners' servers start only once."""
    shared = JobRunner(tmp_path_factory.mktemp("scratch"), default_limits(), choose_method())
    with closing(shared.servers):
        yield shared
