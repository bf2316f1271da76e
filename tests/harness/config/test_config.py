import platform
from dataclasses import replace

import psutil
import pytest

from fimibench.config.loading import load_config, presets
from fimibench.contestants.types import peers
from fimibench.plan.series import make_plan
from fimibench.run.sweep import supports_of
from fimine import InputError

DATA = "datasets: [{path: lecture.dat, supports: [3]}]\n"


def plan_of(lab, text):
    return make_plan(load_config(str(lab.write("c.yaml", text))))


def labels(series):
    return [contestant.label for contestant in series.contestants]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (DATA + "repeat: 2", ["c.yaml, line 2", "'repeat'", "did you mean 'repeats'"]),
        (DATA + "miners: [lcm]\nminers: [lcm]", ["line 3", "'miners'", "line 2"]),
        (DATA + "miners:\n- lcm\n- lmc", ["line 4", "did you mean 'lcm'"]),
        (DATA + "miners: [lcm, lcm]", ["listed twice"]),
        (DATA + "miners: [{miner: lcm, options: {redcue: false}}]", ["did you mean 'reduce'"]),
        (DATA + "miners: [{miner: lcm, option: {}}]", ["did you mean 'options'"]),
        (DATA + "miners: [{label: m, command: './m {inptu}'}]", ["'inptu'", "mean 'input'"]),
        (DATA + "miners: [{label: m, command: './m {input}'}]", ["./m is not an executable"]),
        (DATA + "miners: [{label: m, command: 'cat {input} > x'}]", ["without a shell"]),
        (DATA + "miners: [{command: 'cat {input}'}]", ["needs a 'label'"]),
        (DATA + "miners: [{callable: 'nowhere:mine'}]", ["no module 'nowhere'"]),
        (DATA + "miners: [{callable: toy_miner.mine}]", ["package.module:function"]),
        (DATA + "miners: [{miner: lcm, interface: iter}]", ["did you mean 'iterate'"]),
        (DATA + "miners: [{miner: lcm5, interface: digest}]", ["has no interface 'digest'"]),
        (DATA + "miners: [{program: borglet, path: x}]", ["did you mean 'borgelt'"]),
        (DATA + "miners: [{program: borgelt}]", ["needs the 'path'"]),
        (DATA + "miners: [{program: spmf, path: spmf.jar}]", ["spmf.jar is not a file"]),
        (DATA + "miners: [{program: uno, path: lecture.dat}]", ["not an executable"]),
        (DATA + "miners: [{miner: lcm, stdin: true}]", ["miners.stdin", "only with 'command'"]),
        (DATA + "miners: [{miner: lcm, env: {A B: c}}]", ["'A B' cannot be the name"]),
        (DATA + "miners: [{miner: lcm, cores: 9999}]", ["no core 9999"]),
        (DATA + "miners: [{miner: lcm, options: {reduce: []}}]", ["list of values is empty"]),
        (DATA + "miners: [{miner: lcm, options: {reduce: [no, no]}}]", ["listed twice"]),
        (DATA + "miners: [{miner: eclat, module: absent}]", ["no module 'absent'"]),
        (DATA + "miners: [{label: m, command: {close: cat}}]", ["did you mean 'closed'"]),
        (DATA + "miners: [{label: m, command: [cat, x]}]", ["write it as one text"]),
        (DATA + "miners: [{label: m, command: cat, options: {k: 1}}]", ["put {k} into"]),
        (DATA + "miners: [{label: m, command: cat, stdin: nowhere}]", ["which is not a file"]),
        (DATA + "miners: [{label: m, command: cat, rounding: floor}]", ["nearest, up, down"]),
        (DATA + "miners: [{label: m, command: cat, version: 1.2}]", ["'version' is a command"]),
        (DATA + "miners: [{label: m, command: cat, version: 'false'}]", ["exit status 1"]),
        (DATA + "tasks: [close]", ["tasks", "did you mean 'closed'"]),
        (DATA + "output: null-device", ["output", "discard"]),
        (DATA + "repeats: 0", ["repeats", "greater than 0"]),
        (DATA + "limits: {time: soon}", ["limits.time", "'soon'"]),
        (DATA + "limits: {memory: 4000}", ["limits.memory", "500MB"]),
        (DATA + "limits: {timeout: 1s}", ["did you mean 'time'"]),
        (DATA + "baseline: lcm6", ["baseline", "did you mean 'lcm'"]),
        (DATA + "report: {mesure: cpu_s}", ["report.mesure", "did you mean 'measure'"]),
        (DATA + "extends: c.yaml", ["leads back"]),
        (DATA + "extends: yardstik", ["did you mean 'yardstick'"]),
        (DATA + "repeats: 1000000000", ["more than 1,000,000 measurements"]),
        (DATA + "name: !!python/object/apply:os.getcwd []", ["line 2", "not valid YAML"]),
        ("datasets: [{name: chese, supports: [3]}]", ["did you mean 'chess'"]),
        ("datasets: [chess]", ["needs 'supports'"]),
        ("datasets: [{name: chess, support: [3]}]", ["did you mean 'supports'"]),
        ("datasets: [{name: chess, supports: [3, 1.5]}]", ["datasets.supports", "'1.5'"]),
        ("datasets: [{name: chess, supports: [0]}]", ["'0'"]),
        ("datasets: [{name: chess, supports: [3], rows: [0.5]}]", ["25%"]),
        ("datasets: [{name: chess, supports: [3, 4], factor: 2}]", ["one dataset, task and"]),
        ("datasets: [{name: chess, supports: [3], factor: 2}]", ["needs a 'baseline'"]),
        (
            "datasets: [{name: keller4, supports: [3]}]",
            ["a search for cliques takes no 'supports'"],
        ),
        ("datasets: [{name: keller4, tasks: [closed]}]", ["'closed'"]),
        ("datasets: [{bipartite: lecture.dat, tasks: [all]}]", ["task for bicliques 'all'"]),
        ("datasets: [{bipartite: lecture.dat, supports: [3]}]", ["takes no 'supports'"]),
        ("datasets: [{bipartite: lecture.dat, rows: [3]}]", ["takes no 'rows'"]),
        ("datasets: [{bipartite: lecture.dat, layout: long}]", ["unknown key 'layout'"]),
        ("datasets: [{bipartite: lecture.dat, graph: lecture.dat}]", ["give one of"]),
        ("datasets: [{bipartite: lecture.dat}, {graph: lecture.dat}]", ["two different datasets"]),
        ("datasets: [{bipartite: lecture.dat, miners: [tomita]}]", ["finds bicliques"]),
        ("datasets: [{bipartite: absent.txt}]", ["datasets.bipartite", "no file"]),
        ("datasets: [{bipartit: lecture.dat}]", ["did you mean 'bipartite'"]),
        (
            "datasets: [keller4]\nminers: [{miner: tomita, tasks: [all]}]\ntasks: all",
            ["task 'all'"],
        ),
        (DATA + "miners: [{miner: lcm, kind: cliques}]", ["only find itemsets and bicliques"]),
        ("datasets: [{path: absent.dat, supports: [3]}]", ["no file", "absent.dat"]),
        ("datasets: [{generate: gnp, n: 10, pp: 0.5}]", ["did you mean 'p'"]),
        ("datasets: [{generate: gnp, n: [10, -1], p: 0.5}]", ["parameter n"]),
        ("miners: [lcm]", ["no 'datasets'"]),
        ("datasets: [", ["not valid YAML"]),
        ("", ["not a config"]),
    ],
)
def test_a_mistake_in_a_config_is_reported_before_anything_runs(lab, text, expected):
    with pytest.raises(InputError) as error:
        plan_of(lab, text)
    assert "c.yaml" in str(error.value)
    for words in expected:
        assert words in str(error.value)


ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))
SWEEP = list(range(1, 1001))


@pytest.mark.parametrize(
    "text",
    [
        ALIASES,
        "a: &a [*a]",
        "a: " + "[" * 5000,
        "#" * 300_000,
        f"datasets: [{{generate: ring, n: {SWEEP}, seed: {SWEEP}, distance: {SWEEP}}}]",
    ],
    ids=["aliases", "cycle", "nesting", "size", "sweeps"],
)
def test_a_config_past_the_limits_is_refused(lab, text):
    with pytest.raises(InputError, match=r"too large|deeper than|more than"):
        plan_of(lab, text)


def test_supports_are_read_as_decimal_numbers(lab):
    lab.write("many.dat", "1\n" * 2500)
    plan = plan_of(lab, "datasets: [{path: many.dat, supports: [1e-3, 010, 1, 1.0, 7%, 0.07]}]")
    assert supports_of(plan.series[0], lab.inputs(plan)[0]) == [2500, 175, 10, 3, 1]


def test_limits_have_units_and_safe_defaults(lab):
    limits = plan_of(lab, DATA + "limits: {time: 1.5 min, memory: 4GB}").limits
    assert (limits.time_s, limits.memory_mb) == (90, 4096)
    defaults = plan_of(lab, DATA).limits
    assert defaults.time_s == 300
    assert 0 < defaults.memory_mb < psutil.virtual_memory().total / 2**20


def test_a_dataset_overrides_tasks_miners_and_output(lab):
    plan = plan_of(
        lab,
        """
        tasks: [all, closed]
        miners: [lcm, {miner: lcm, label: slow, options: {reduce: false}, tasks: [closed]}]
        datasets:
          - {name: chess, supports: 50%}
          - {name: retail, supports: 9, tasks: closed, miners: slow, output: count}
        """,
    )
    assert [(s.source.name, s.task, s.output, labels(s)) for s in plan.series] == [
        ("chess", "all", "discard", ["lcm"]),
        ("chess", "closed", "discard", ["lcm", "slow"]),
        ("retail", "closed", "count", ["slow"]),
    ]


def test_each_kind_of_data_gets_its_own_miners_and_tasks(lab):
    plan = plan_of(
        lab,
        """
        tasks: [closed]
        miners: [lcm, degeneracy, {label: c, command: "cat {input} {support}"}]
        datasets:
          - {name: chess, supports: 9}
          - {generate: gnp, n: [10, 20], p: 0.5}
          - {bipartite: lecture.dat}
        """,
    )
    assert [(s.source.swept, s.task, labels(s)) for s in plan.series] == [
        ({}, "closed", ["lcm", "c"]),
        ({"n": 10}, "maximal", ["degeneracy"]),
        ({"n": 20}, "maximal", ["degeneracy"]),
        ({}, "maximal", ["lcm"]),
    ]
    assert "(generated)" in plan.series[1].source.name


def test_extending_adds_miners_everywhere_and_keeps_paths_with_their_file(lab):
    lab.write(
        "base.yaml",
        """
        miners: [lcm]
        repeats: 5
        limits: {time: 7s, memory: 1GB}
        datasets:
          - {path: lecture.dat, supports: 3}
          - {path: lecture.dat, supports: 2, miners: [{miner: lcm, label: other}]}
        """,
    )
    (lab.folder / "sub").mkdir()
    text = "extends: ../base.yaml\nminers: [{label: own, command: cat}]\nlimits: {time: 2s}"
    plan = make_plan(load_config(str(lab.write("sub/own.yaml", text))))
    assert [labels(series) for series in plan.series] == [["lcm", "own"], ["other", "own"]]
    assert (plan.config.name, plan.config.repeats) == ("own", 5)
    assert (plan.limits.time_s, plan.limits.memory_mb) == (2, 1024)


def test_two_files_cannot_share_a_name(lab):
    lab.write("lecture.txt", "1\n")
    with pytest.raises(InputError, match="two different datasets are called 'lecture'"):
        lab.plan(datasets=[{"path": f"lecture.{end}", "supports": 1} for end in ("dat", "txt")])


def test_only_a_preset_may_leave_out_a_peer_that_is_not_installed(lab, monkeypatch):
    monkeypatch.setitem(peers.PEERS, "lcm5", replace(peers.PEERS["lcm5"], package="not-there"))
    plan = plan_of(lab, "extends: yardstick")
    assert "lcm5" in [missing.name for missing in plan.missing_contestants]
    assert labels(plan.series[0]) == ["lcm"]
    with pytest.raises(InputError, match="extra 'peers'"):
        plan_of(lab, DATA + "miners: [lcm5]")


@pytest.mark.parametrize("name", presets())
def test_each_preset_makes_a_plan(name):
    assert make_plan(load_config(name)).series


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the processors are x86's")
def test_a_miner_for_an_older_processor_has_its_own_compiler_target(lab):
    plan = lab.plan(miners=["lcm", {"miner": "lcm", "processor": "avx2"}])
    usual, older = plan.series[0].contestants
    assert older.label == "lcm avx2"
    assert "NUMBA_CPU_NAME" not in dict(usual.server_spec.variables)
    assert dict(older.server_spec.variables)["NUMBA_CPU_NAME"] == "haswell"
    assert older.info.sha256 != usual.info.sha256
