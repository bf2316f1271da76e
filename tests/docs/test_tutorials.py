"""The files, commands and examples in the docs are run exactly as they are printed."""

import doctest
import json
import re
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from fimibench.cli import main

DOCS = Path(__file__).parents[2] / "docs"
BLOCK = re.compile(r"(?:as `([\w.]+)`[^`]*)?^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_page(page):
    """Save a page's files, run its commands and examples, and check the output that it shows.

    Return the number of Python examples that were run.
    """
    examples = ""
    for name, language, body in BLOCK.findall((DOCS / page).read_text(encoding="utf-8")):
        if name:
            Path(name).write_text(body, encoding="utf-8")
        elif language == "pycon":
            examples += body + "\n"
        elif language == "console":
            for command, shown in re.findall(r"\$ fimibench (.*)\n([^$]*)", body):
                result = CliRunner().invoke(main, shlex.split(command))
                assert result.exit_code == 0, result.output
                assert not shown or result.stdout == shown
    test = doctest.DocTestParser().get_doctest(examples, {}, page, page, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert not failed
    return attempted


def test_the_examples_of_the_library_page_give_the_output_shown():
    assert run_page("library.md")


def test_the_examples_of_the_rules_page_give_the_output_shown():
    assert run_page("rules.md")


def test_the_examples_of_the_cliques_page_give_the_output_shown():
    assert run_page("cliques.md")


def test_the_textbook_page_shows_the_trees_that_its_commands_draw():
    def texts(folder):
        return {
            path.name: [text.text for text in ElementTree.parse(path).findall(".//{*}text")]
            for path in folder.glob("*.svg")
        }

    assert run_page("textbook.md")
    assert texts(Path()) == texts(DOCS / "textbook") != {}


def test_the_rules_tutorial_gives_the_output_shown():
    assert run_page("tutorial-rules.md")
    assert Path("rules.png").exists()
    assert len(Path("itemsets.csv").read_text().splitlines()) == 10


def measurements(run):
    return [json.loads(line) for line in Path(run, "measurements.jsonl").read_text().splitlines()]


def test_the_benchmark_tutorial_verifies_its_miner_and_draws_figures():
    run_page("tutorial-benchmark.md")
    ours = [row for row in measurements("results/mine") if row["miner"] == "my eclat"]
    assert [(row["status"], row["verified"]) for row in ours] == [("ok", "digest")] * 9
    assert len(list(Path("paper/figures").glob("*.pdf"))) >= 2


def test_a_dataset_in_a_config_takes_the_reading_options():
    Path("x.csv").write_text("item,order\nwhole milk,1\nb,1\nwhole milk,2\n")
    config = "{datasets: [{path: x.csv, supports: [1], %s}], repeats: 1}"
    Path("c.yaml").write_text(config % "")
    result = CliRunner().invoke(main, ["run", "c.yaml", "--out", "a"])
    assert result.exit_code == 2
    assert 'layout: "long"' in result.stderr
    Path("c.yaml").write_text(config % "layout: long, id_column: order")
    assert CliRunner().invoke(main, ["run", "c.yaml", "--out", "b"]).exit_code == 0
    assert [row["count"] for row in measurements("b")] == [3]
