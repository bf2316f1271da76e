"""What a config can say about a command or a callable, tried on real processes."""

import json
import os
import sys

import pytest

from fimibench import store
from fimine import InputError
from lab import PYTHON, toy

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses sh")

TOY = f"{PYTHON} toy_miner.py"
COMMON = "0 8 1 2\n0 8 1 2\n0 8 1\n0 8 3\n"  # The items 0 and 8 are in every row.
TASKS = ["all", "closed", "maximal"]


def script(lab, text, arguments="{input} {task} {support}", **keys):
    lab.write("m.sh", text)
    return {"label": "m", "command": f"sh m.sh {arguments}", **keys}


def test_each_task_may_have_its_own_command_under_one_label(lab, runner):
    commands = {task: f"{TOY} {{input}} {task} {{support}}" for task in ("all", "maximal")}
    rows = lab.measure(runner, miners=[{"label": "m", "command": commands}], tasks=TASKS)
    assert [(row.miner, row.task, row.status) for row in rows] == [
        ("m", "all", "ok"),
        ("m", "maximal", "ok"),
    ]


@pytest.mark.parametrize("stdin", [True, "{input}"])
def test_a_command_can_read_its_data_from_standard_input(lab, runner, stdin):
    miner = {"label": "m", "command": f"{TOY} /dev/stdin all {{support}}", "stdin": stdin}
    (row,) = lab.measure(runner, miners=[miner])
    assert (row.status, row.count) == ("ok", 11)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("{support} <{input}", "'stdin: true'"),
        ("{support}<{input}", "'stdin: true'"),
        ("< {input}", "'stdin: true'"),
        ('<"{input}"', "'stdin: true'"),
        ("{input} >{output}", "its standard output is read"),
        ("{input} 2>/dev/null", "use a script"),
        ("{input} |sort", "use a script"),
    ],
)
def test_what_only_a_shell_understands_is_refused(lab, arguments, advice):
    with pytest.raises(InputError, match=f"without a shell.*{advice}"):
        lab.plan(miners=[{"label": "m", "command": f"cat {arguments}"}])


def test_quoted_operators_and_those_inside_a_word_are_ordinary_text(lab):
    plan = lab.plan(miners=[{"label": "m", "command": r"""cat '<' "|x" \> a;b -v<%a>"""}])
    assert plan.series[0].contestants[0].argv == ("cat", "<", "|x", ">", "a;b", "-v<%a>")


def test_the_lines_with_which_spmf_opens_its_output_are_skipped(lab, runner):
    miner = script(lab, f'echo @FILETYPE="Frequent itemsets"; echo @SOURCE=x; {TOY} "$@" spmf')
    assert lab.measure(runner, miners=[miner])[0].status == "ok"


@pytest.mark.parametrize("support", ["(66.6667)", "(67%)", "(0.667)", "#SUP: 0.5"])
def test_the_error_for_supports_that_are_not_counts_names_the_cause(lab, runner, support):
    (row,) = lab.measure(runner, miners=[script(lab, f"echo '1 2 {support}'")])
    assert row.status == "wrong"
    assert "percentage or a fraction" in row.note


@pytest.mark.parametrize(
    ("function", "rounding"),
    [("round", None), ("math.ceil", None), ("int", "down"), ("round", "down")],
)
def test_a_fraction_gives_the_right_count_however_it_is_rounded(lab, runner, function, rounding):
    count = f"""{PYTHON} -c "import math; assert $2 <= 1; print({function}($2 * 6))" """
    miner = script(lab, f'{TOY} "$1" all $({count})', "{input} {fraction}", rounding=rounding)
    rows = lab.measure(runner, miners=[miner], supports=[6, 5, 3, 1])
    assert {row.status for row in rows} == {"ok"}


def test_an_omission_can_be_declared_and_the_note_says_how(lab, runner):
    lab.write("lecture.dat", COMMON)
    miner = script(lab, f'{TOY} "$@" | grep -v "(4)"; true')
    twins = [miner | {"label": word, "command": f"{miner['command']} {word}"} for word in "abc"]
    ours, *theirs = lab.measure(runner, miners=["lcm", *twins])[::-1]
    assert (ours.miner, ours.status) == ("lcm", "ok")
    for row in theirs:
        assert row.status == "wrong"
        assert row.note.endswith("declare that with 'omits: in_every_row'")

    declared = miner | {"omits": "in_every_row"}
    rows = lab.measure(runner, miners=[declared], tasks=TASKS, supports=[5, 4, 2])
    assert {(row.status, row.verified) for row in rows} == {("ok", "digest")}
    assert [row.count for row in rows] == [0, 3, 15, 0, 1, 3, 0, 1, 1]


def test_a_declared_omission_excuses_nothing_else(lab, runner):
    lab.write("lecture.dat", COMMON)
    miner = script(lab, f'{TOY} "$@" drop | grep -v "(4)"', omits="in_every_row")
    (row,) = lab.measure(runner, miners=[miner])
    assert row.note == "6 results, where lcm has 7; it lacks {0 1 8} with support 3"


def test_a_run_keeps_the_names_of_the_variables_but_not_their_values(lab):
    miner = script(lab, f'[ "$TOKEN$N" = made-up-secret2 ] && {TOY} "$@"')
    run = lab.run(miners=[miner | {"env": {"TOKEN": "made-up-secret", "N": 2}}])
    assert run.rows[0].status == "ok"
    assert not any(b"made-up" in path.read_bytes() for path in lab.out.iterdir())
    (stored,) = json.loads((lab.out / store.MANIFEST).read_text())["contestants"]
    assert (stored["env"], len(stored["env_sha256"])) == (["N", "TOKEN"], 64)
    with pytest.raises(InputError, match="'m' has changed"):
        lab.run(miners=[miner | {"env": {"TOKEN": "another", "N": 2}}])


def test_the_version_tells_a_rebuilt_program_apart(lab):
    lab.write("version.sh", "cat hidden")
    lab.write("hidden", "toy 1.0\nbuild 7\n")
    miner = toy("m") | {"version": "sh version.sh"}
    assert lab.run(miners=[miner]).manifest.contestants[0].version == "toy 1.0"
    assert len(lab.run(miners=[miner], repeats=2).rows) == 2
    lab.write("hidden", "toy 1.0\nbuild 8\n")
    with pytest.raises(InputError, match="'m' has changed"):
        lab.run(miners=[miner], repeats=3)


def test_a_list_of_options_is_swept_for_miners_commands_and_callables(lab, runner):
    lab.write(
        "own.py",
        "import toy_miner\n"
        "def mine(*job, skip, sizes):\n"
        "    assert sizes == [1, 2]\n"
        "    return toy_miner.mine(*job)[skip:]\n",
    )
    miners = [
        {"miner": "lcm", "options": {"reduce": [True, False]}},
        toy("toy", "{defect}") | {"options": {"defect": ["", "drop"]}},
        {"label": "f", "callable": "own:mine", "options": {"skip": [0, 2], "sizes": [[1, 2]]}},
    ]
    assert {row.miner: row.status for row in lab.measure(runner, miners=miners)} == {
        "lcm reduce=true": "ok",
        "lcm reduce=false": "ok",
        "toy defect=": "ok",
        "toy defect=drop": "wrong",
        "f sizes=[1, 2] skip=0": "ok",
        "f sizes=[1, 2] skip=2": "wrong",
    }


def test_a_dataset_can_name_a_whole_sweep_by_its_label(lab):
    plan = lab.plan(
        miners=["lcm", {"label": "e", "miner": "eclat", "options": {"diffsets": [True, False]}}],
        datasets=[{"path": "lecture.dat", "supports": 3, "miners": ["e"]}],
    )
    assert [c.label for c in plan.series[0].contestants] == ["e diffsets=true", "e diffsets=false"]


def test_contestants_can_be_pinned_to_cores(lab):
    first, last = min(os.sched_getaffinity(0)), max(os.sched_getaffinity(0))
    show = "print(*os.sched_getaffinity(0), file=open('{}', 'w'), flush=True)"
    lab.write("own.py", f"import os\ndef mine(*_):\n  {show.format('function')}\n  return []")
    lab.write("show.py", f"import os\n{show.format('command')}")
    miners = [
        {"callable": "own:mine"},
        {"label": "m", "command": f"{PYTHON} show.py", "cores": last},
    ]
    run = lab.run(miners=miners, cores=[first], supports=[7])
    seen = [int((lab.folder / name).read_text()) for name in ("function", "command")]
    assert seen == [first, last]
    assert [info.cores for info in run.manifest.contestants] == [[first], [last]]


def test_the_build_runs_only_when_it_is_asked_for(lab, call):
    build = f"""printf '#!/bin/sh\\nexec {TOY.replace("'", '"')} "$@"' > m && chmod +x m"""
    miner = {"label": "m", "command": "./m {input} {task} {support}"}
    config = lab.config(miners=[miner], build=build)
    assert "--build runs" in call("run", config, "--dry-run").output
    assert call("run", config, "--build", "--dry-run").exit_code == 0
    failed = call("run", lab.config(miners=[miner], build="exit 7"), "--build")
    assert failed.exit_code == 2
    assert "build: it failed with exit status 7" in failed.output
