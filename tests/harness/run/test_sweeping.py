from collections import Counter

import pytest

import fimine
from fimibench.store import WorkRow
from fimine import InputError
from lab import LECTURE, PYTHON, toy


@pytest.fixture
def slow_below(lab):
    """A miner that is right, but hangs below a support."""
    lab.write("slow.sh", f'[ $3 -ge $4 ] || sleep 60; exec {PYTHON} toy_miner.py "$1" $2 $3')
    return lambda n: {"label": "slow", "command": f"sh slow.sh {{input}} {{task}} {{support}} {n}"}


def test_contestants_take_turns_from_the_highest_support_to_the_lowest(lab, runner):
    rows = lab.measure(runner, supports=[2, "50%", 3], miners=["lcm", toy("toy")], repeats=2)
    assert [(row.support, row.repeat, row.miner) for row in rows] == [
        (support, repeat, miner)
        for support in (3, 2)
        for repeat in (1, 2)
        for miner in ("lcm", "toy")
    ]


def test_a_time_out_skips_the_lower_supports(lab, runner, slow_below):
    keys = {"miners": [slow_below(4), "lcm"], "limits": {"time": 1}, "repeats": 2}
    rows = lab.measure(runner, supports=[4, 3, 2], **keys)
    slow = [(row.support, row.status) for row in rows if row.miner == "slow"]
    assert slow == [(4, "ok"), (4, "ok"), (3, "timeout"), (2, "skipped")]
    assert [row.status for row in rows if row.miner == "lcm"] == ["ok"] * 6

    added = lab.measure(runner, rows, supports=[5, 4, 3, 2, 1], **keys)
    assert [(row.support, row.status) for row in added if row.miner == "slow"] == [
        (5, "ok"),
        (5, "ok"),
        (1, "skipped"),
    ]


def test_a_crash_skips_nothing(lab, runner):
    rows = lab.measure(
        runner, supports=[3, 2], miners=[{"label": "m", "command": "false"}], repeats=2
    )
    assert [(row.support, row.status) for row in rows] == [(3, "crashed"), (2, "crashed")]


def test_auto_lowers_the_support_until_nobody_finishes(lab, runner, slow_below):
    lab.write("lecture.dat", "1 2 3\n" * 60 + "1 2\n" * 40)
    rows = lab.measure(runner, supports=["auto"], miners=[slow_below(30)], limits={"time": 1})
    assert [(row.support, row.status) for row in rows] == [
        (60, "ok"),
        (50, "ok"),
        (40, "ok"),
        (30, "ok"),
        (22, "timeout"),
    ]


def test_auto_ends_at_support_one(lab, runner):
    lab.write("lecture.dat", "1 2\n" * 10)
    supports = [row.support for row in lab.measure(runner, supports=["auto"])]
    assert supports == [9, 8, 7, 6, 5, 4, 3, 2, 1]


def test_rows_and_threads_are_swept(lab, runner):
    datasets = [{"path": "lecture.dat", "supports": "50%", "rows": ["50%", 6, "400%"]}]
    rows = lab.measure(runner, datasets=datasets, threads=[1, 2])
    assert [(row.params, row.support, row.threads) for row in rows] == [
        ({"rows": n}, support, threads)
        for n, support in [(3, 2), (6, 3), (24, 12)]
        for threads in (1, 2)
    ]
    assert [row.count for row in rows[2:]] == [11] * 4


def test_a_sample_is_seeded_and_within_every_larger_one(lab):
    lab.write("lecture.dat", "".join(f"{n}\n" for n in range(100)))
    plan = lab.plan(datasets=[{"path": "lecture.dat", "supports": 1, "rows": [10, 40, 140]}])
    small, large, grown = (Counter(data.path.read_text().split()) for data in lab.inputs(plan))
    assert (small.total(), len(large)) == (10, 40)
    assert small < large
    assert grown == large + Counter(map(str, range(100)))


def test_untidy_data_reaches_contestants_as_a_plain_file(lab):
    (tidy,) = lab.inputs(lab.plan())
    lab.write("lecture.dat", "\n" + LECTURE.replace(" ", "\t").replace("\n", " 2\r\n", 1))
    assert lab.inputs(lab.plan())[0].info == tidy.info
    lab.write("lecture.dat", "007 7 99999999999\n7\n")
    (data,) = lab.inputs(lab.plan())
    assert sorted(set(data.path.read_text().split())) == ["0", "1", "2"]


def test_empty_data_is_refused(lab):
    lab.write("lecture.dat", "\n")
    with pytest.raises(InputError, match="holds no transactions"):
        lab.inputs(lab.plan())


def test_work_is_counted_once_for_each_built_in_miner(lab, runner):
    keys = {"miners": ["lcm", toy("toy")], "counters": True, "threads": [1, 2]}
    lines = lab.measure(runner, **keys)
    (work,) = [line for line in lines if isinstance(line, WorkRow)]
    expected = fimine.find_itemsets(lab.folder / "lecture.dat", 3).work()
    assert (work.miner, list(zip(work.nodes, work.cells, strict=True))) == ("lcm", expected)
    assert lab.measure(runner, lines, **keys) == []
