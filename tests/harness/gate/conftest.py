import logging

import pytest
from click.testing import CliRunner

from fimibench.cli import main
from repositories import Repository


@pytest.fixture
def call(monkeypatch):
    """Call the command in this process, and put back the handlers that it sets."""
    for name in ("fimibench", "fimine"):
        monkeypatch.setattr(logging.getLogger(name), "handlers", [])
    monkeypatch.setattr("signal.signal", lambda *_: None)
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def repo(tmp_path, monkeypatch):
    made = Repository(tmp_path / "my repo")
    monkeypatch.chdir(made.folder)
    return made
