"""A changed copy of a built-in miner, beside the config."""

from pathlib import Path

from fimine.itemsets.baselines import backtrack


def test_a_compiled_variant_runs_in_place_of_its_miner_and_is_verified(lab, runner):
    source = Path(backtrack.__file__).read_text()
    lab.write("faithful.py", source)
    lab.write(
        "faulty.py",
        "from fimine.itemsets.baselines import backtrack\n"
        "def search(data, support, *others, **options):\n"
        "    backtrack.search(data, support + 1, *others, **options)\n",
    )
    variants = [{"miner": "backtrack", "module": name} for name in ("faithful.py", "faulty")]
    rows = lab.measure(runner, miners=["backtrack", *variants])
    assert {row.miner: row.status for row in rows} == {
        "backtrack": "ok",
        "faithful.py": "ok",
        "faulty": "wrong",
    }
    before = lab.plan(miners=variants).contestants
    lab.write("faithful.py", source + "\n# changed")
    after = lab.plan(miners=variants).contestants
    assert [old == new for old, new in zip(before, after, strict=True)] == [False, True]
