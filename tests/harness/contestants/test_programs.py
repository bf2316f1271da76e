"""The calling conventions of `program:`, tried on a stand-in that follows each of them."""

import sys

import pytest

from fimibench.contestants.types.programs import PROGRAMS
from fimine import InputError
from lab import PYTHON

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses sh")

TASKS = ["all", "closed", "maximal"]
# It takes the name of a convention, the task that its file's name gives, and the real arguments.
STAND_IN = """
import math, sys, toy_miner
convention, task, *words = sys.argv[1:]
form, output = "({})", "/dev/stdout"
if convention == "fimi":
    path, support, output = words
elif convention == "zhu":
    support, path = words
elif convention == "uno":
    mode, path, support, output = words
    task = {"Ff": "all", "Cf": "closed", "Mf": "maximal"}[mode]
elif convention == "borgelt":
    mode, support, form, path, output = words
    task = {"-ts": "all", "-tc": "closed", "-tm": "maximal"}[mode]
    support, form = support.removeprefix("-s-"), form.removeprefix("-v ").replace("%a", "{}")
elif convention == "bodon":
    path, output, support = words
elif convention == "spmf":
    _, _, _, name, path, output, support = words
    task = {"FPGrowth_itemsets": "all", "FPClose": "closed", "FPMax": "maximal"}[name]
    form = "#SUP: {}"
rows = [list(map(int, line.split())) for line in open(path)]
items = set().union(*rows)
assert items == set(range(1, len(items) + 1)) and all(row == sorted(row) for row in rows)
if convention in ("bodon", "spmf"):
    support = math.ceil(float(support) * len(rows))
found = toy_miner.mine(path, task, int(support))
if convention == "borgelt":
    if not found:
        sys.exit("eclat: no (frequent) items found")
    found = [(items, count) for items, count in found if count < len(rows)]
with open(output, "w") as file:
    if convention == "bodon":
        print("Frequent 0-itemsets:", "itemset (occurrence)", "{} (4)", sep="\\n", file=file)
    for items, count in found:
        print(*items, form.format(count), file=file)
"""


@pytest.fixture
def install(lab):
    lab.write("stand_in.py", STAND_IN)
    lab.write("lecture.dat", "70 0 8 2\n0 8 2 70\n0 8 2\n0 3 8\n")
    (lab.folder / "my bin").mkdir()

    def write(name, convention, task="all", then=""):
        text = f'#!/bin/sh\n{PYTHON} stand_in.py {convention} {task} "$@" {then}\n'
        lab.write(name, text).chmod(0o755)

    return write


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_gives_verified_answers_from_one_line(lab, runner, install, name):
    for task in TASKS:
        install(f"my bin/fim_{task}", name, task)
    install("my bin/java", name)
    install("miner", name)
    miner = {"program": name, "path": "my bin" if PROGRAMS[name].one_for_each_task else "miner"}
    if name == "spmf":
        miner["env"] = {"PATH": str(lab.folder / "my bin")}
    supports = [4, 2] if name in ("bodon", "spmf") else [5, 4, 2]
    rows = lab.measure(runner, miners=[miner], tasks=TASKS, supports=supports)
    assert {(row.status, row.verified, row.note) for row in rows} == {("ok", "digest", "")}
    assert {row.task for row in rows} == set(PROGRAMS[name].commands["itemsets"])


@pytest.mark.parametrize(
    ("edit", "example"),
    [("/^5 (2)/d", "it lacks {70} with support 2"), ("$a 0 (2)", "should not list {unknown:0}")],
)
def test_a_wrong_result_is_named_by_the_ids_of_the_data(lab, runner, install, edit, example):
    install("fim_all", "zhu", then=f"| sed '{edit}'")
    (row,) = lab.measure(runner, miners=[{"program": "zhu", "path": "fim_all"}], supports=[2])
    assert example in row.note


def test_the_path_says_which_tasks_a_program_has(lab, install, caplog):
    def tasks(**keys):
        plan = lab.plan(miners=[{"label": "m", "program": "fimi", **keys}], tasks=TASKS)
        return [series.task for series in plan.series]

    for name in ("lcm_all", "lcm_closed", "dci"):
        install(name, "fimi")
    assert tasks(path="lcm_{task}") == ["all", "closed"]
    assert "m has no program for the task maximal" in caplog.text
    assert tasks(path="lcm_closed") == tasks(path="dci", tasks="closed") == ["closed"]
    with pytest.raises(InputError, match="cannot be told its task"):
        tasks(path="dci")
    with pytest.raises(InputError, match="lcm_maximal is not a file"):
        tasks(path="lcm_{task}", tasks=TASKS)
    with pytest.raises(InputError, match="my bin/fim_all is not a file"):
        tasks(path="my bin")


def test_a_program_that_can_only_count_is_timed_without_an_output(lab, runner):
    # Writing takes it longer than the limit, so its answer cannot be verified.
    lab.write("fim_all", "#!/bin/sh\n[ $# = 2 ] || exec sleep 60\n").chmod(0o755)
    miners = [{"program": "fimi", "path": "fim_all"}]
    (row,) = lab.measure(runner, miners=miners, output="count", limits={"time": 1})
    assert (row.status, row.verified, row.count, row.note) == ("ok", "none", None, "")
