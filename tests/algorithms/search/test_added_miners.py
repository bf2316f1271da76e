"""Miners from other packages, with the example in the docs as the first of them."""

import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

import fimine
from fimibench.cli import main
from fimine import miners
from fimine.miners import PythonMiner, get_miner, list_miners
from itemset_oracle import LECTURE, as_dict, brute_force, random_rows

DOCS = (Path(__file__).parents[3] / "docs" / "miners.md").read_text(encoding="utf-8")


def example(name):
    return re.search(rf"```\w+\n(# {re.escape(name)}\n.*?)```", DOCS, re.DOTALL)[1]


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lay a package out on the import path as an installer does, which needs no network."""
    site = tmp_path / "site"
    (site / "added-1.0.dist-info").mkdir(parents=True)

    def lay_out(module, source, entry_points):
        (site / f"{module}.py").write_text(source)
        (site / "added-1.0.dist-info" / "METADATA").write_text("Name: added\nVersion: 1.0\n")
        lines = "".join(f"{name} = {target}\n" for name, target in entry_points.items())
        (site / "added-1.0.dist-info" / "entry_points.txt").write_text(f"[fimine.miners]\n{lines}")
        monkeypatch.syspath_prepend(site)
        monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
        sys.modules.pop(module, None)
        miners._installed.cache_clear()

    yield lay_out
    miners._installed.cache_clear()


@pytest.fixture
def documented(install):
    project = tomllib.loads(example("pyproject.toml"))["project"]
    install("set_miner", example("set_miner.py"), project["entry-points"]["fimine.miners"])


@pytest.fixture
def added(monkeypatch):
    """Make a generator function the miner "added"."""

    def add(search, kind="itemsets"):
        monkeypatch.setitem(sys.modules, "added", SimpleNamespace(search=search))
        miner = PythonMiner("added", kind, "added", "a test's", "none", tasks=("all",))
        monkeypatch.setattr(miners, "_installed", lambda: (miner,))

    return add


@pytest.mark.parametrize("order", ["rarest", "commonest"])
def test_the_documented_miner_works_in_the_library(documented, order):
    rows = [[f"item{item}" for item in row] for row in random_rows(5, 60, 14)]
    found = fimine.find_itemsets(rows, 2, miner="sets", order=order)
    assert as_dict(found) == brute_force(rows, 2, "all")
    assert found.count() > 2000  # several batches
    assert found.digest() == fimine.find_itemsets(rows, 2, miner="eclat").digest()


def test_the_documented_miner_works_in_a_config(documented, tmp_path):
    (tmp_path / "six.dat").write_text("".join(" ".join(map(str, row)) + "\n" for row in LECTURE))
    (tmp_path / "config.yaml").write_text(
        "datasets: [{path: six.dat, supports: [3]}]\n"
        "miners: [{miner: sets, label: sets, options: {order: commonest}}]\n"
        "repeats: 1\n"
    )
    command = [sys.executable, "-c", "from fimibench.cli import main; main()"]
    subprocess.run([*command, "run", "config.yaml", "--out", "run"], cwd=tmp_path, check=True)
    row = json.loads((tmp_path / "run" / "measurements.jsonl").read_text())
    assert (row["miner"], row["status"], row["count"]) == ("sets", "ok", 11)
    assert row["verified"] == "digest"


def test_the_command_lists_every_miner_with_its_options(documented):
    output = CliRunner().invoke(main, ["miners"]).output
    for miner in list_miners("itemsets") + list_miners("cliques"):
        assert re.search(rf"{miner.name} +{re.escape(miner.summary)}\n", output)
        assert miner.source in output
    assert "order: rarest* | commonest" in output
    assert "diffsets: true | false*" in output


def test_listing_the_miners_does_not_import_numba():
    script = (
        "import sys; from fimibench.cli import main\n"
        "main(['miners'], standalone_mode=False); sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_the_docs_name_every_option_and_value():
    for miner in list_miners("itemsets"):
        for name, option in miner.options.items():
            values = sorted(option.choices, key=lambda value: value != option.default)
            assert f"| `{name}` | {', '.join(f'`{str(v).lower()}`' for v in values)} |" in DOCS


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import not_installed", "No module named 'not_installed'"),
        ("MINER = len", "not a fimine.miners.Miner"),
        ("MINER = Miner('eclat', 'itemsets', 'faulty', '', '')", "already a miner named 'eclat'"),
        ("MINER = Miner('mine', 'itemset', 'faulty', '', '')", "did you mean 'itemsets'"),
        ("MINER = Miner('mine', 'itemsets', 'faulty', '', '', 'all')", "tasks must be some of"),
    ],
)
def test_a_faulty_miner_is_left_out_with_a_notice(install, caplog, source, cause):
    before = list_miners("itemsets")
    install("faulty", f"from fimine.miners import Miner\n{source}\n", {"mine": "faulty:MINER"})
    assert get_miner("itemsets", "eclat") in before
    assert "faulty" not in sys.modules
    assert list_miners("itemsets") == before
    assert "mine = faulty:MINER" in caplog.text
    assert cause in caplog.text


@pytest.mark.parametrize(
    "result",
    [[0, 1, 2], (["a"], 1), ([0], 0.5), ([0], 2**31), ([-1], 1), ([9], 1), ([0] * 7, 1), ([0], -1)],
    ids=str,
)
def test_an_impossible_result_is_an_error_that_quotes_it(added, result):
    added(lambda rows, min_support, task: [result])
    with pytest.raises(fimine.InputError, match=re.escape(f"added yielded {result!r}")):
        fimine.find_itemsets(LECTURE, 1, miner="added").count()


@pytest.mark.parametrize("result", [([0] * 200, 1), ([0], 3), ([0], 0)], ids=["repeats", "3", "0"])
@pytest.mark.parametrize("format", ["fimi", "csv"])
def test_a_repeated_id_or_an_impossible_support_never_reaches_a_writer(added, result, format):
    added(lambda rows, min_support, task: [result])
    found = fimine.find_itemsets([["x" * 1000], range(200)], 1, miner="added")
    with pytest.raises(fimine.InputError, match="cannot be in this data"):
        found.write(os.devnull, format)


def test_the_empty_set_is_ignored(added):
    added(lambda rows, min_support, task: [((), 1), ({0}, 1)])
    assert list(fimine.find_itemsets([["tea"]], 1, miner="added")) == [(("tea",), 1)]


def test_a_miner_of_cliques_gets_the_neighbours(added):
    def edges(neighbours, task):
        return ([u, v] for u, others in enumerate(neighbours) for v in others if u < v)

    added(edges, "cliques")
    found = fimine.find_cliques([("a", "b"), ("b", "c")], "all", "added")
    assert sorted(map(sorted, found)) == [["a", "b"], ["b", "c"]]
