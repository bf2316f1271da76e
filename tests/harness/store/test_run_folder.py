import json
import shutil

import pytest

import fimibench
from fimibench import store
from fimibench.report import render
from fimibench.store.folder import new_folder, open_run
from fimine import InputError
from lab import RUN_V1, Lab, toy


def edit_manifest(folder, **fields):
    path = folder / store.MANIFEST
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("stored"))
    lab.run(miners=[toy("toy")], repeats=3)
    return lab.out


@pytest.fixture
def earlier(lab, stored):
    """The lab, with a finished run of `toy` in its folder."""
    shutil.copytree(stored, lab.out)
    return lab


def test_a_run_resumes_after_an_incomplete_line_and_measures_what_was_added(earlier, caplog):
    measurements = earlier.out / store.MEASUREMENTS
    before = measurements.read_bytes() + b'{"data'
    measurements.write_bytes(before)
    earlier.run(miners=[toy("toy"), toy("new", "spmf")], repeats=4, supports=[3, 4])
    assert "line 4" in caplog.text
    assert measurements.read_bytes().startswith(before)
    rows = store.read_run(earlier.out).rows
    assert sorted((row.miner, row.support, row.repeat) for row in rows) == [
        (miner, support, n) for miner in ("new", "toy") for support in (3, 4) for n in (1, 2, 3, 4)
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lab: lab.write("lecture.dat", "1 2\n"), "data of lecture has changed"),
        (lambda lab: lab.write("toy_miner.py", "pass"), "'toy' has changed; --redo"),
        (
            lambda lab: edit_manifest(
                lab.out, machine={"cpu": "Z80", "cores": 1, "system": "CP/M"}
            ),
            "another machine",
        ),
        (lambda lab: edit_manifest(lab.out, format_version=99), "format version 99"),
        (lambda lab: edit_manifest(lab.out, format_version=1), "an older fimibench"),
        (lambda lab: (lab.out / store.MANIFEST).unlink(), "not a run folder"),
        (lambda lab: lab.write("run/manifest.json", '{"app": 1}'), "not the manifest of a run"),
    ],
    ids=[
        "data",
        "contestant",
        "machine",
        "newer format",
        "older format",
        "no run",
        "another program's",
    ],
)
def test_a_folder_that_cannot_be_resumed_is_refused_and_left_unchanged(earlier, change, message):
    change(earlier)
    before = {path: path.read_bytes() for path in earlier.out.iterdir()}
    with pytest.raises(InputError, match=message):
        earlier.run(miners=[toy("toy")], repeats=4)
    assert {path: path.read_bytes() for path in earlier.out.iterdir()} == before


def test_a_time_out_is_not_kept_under_another_limit(earlier):
    row = store.read_run(earlier.out).rows[0]
    store.append(earlier.out, row.model_copy(update={"status": "timeout", "support": 2}))
    with pytest.raises(InputError, match="the limit that 'toy' hit has changed"):
        earlier.run(miners=[toy("toy")], limits={"time": "1h"})


def test_a_rebuilt_jar_on_a_class_path_is_another_contestant(lab):
    def hash_with(content):
        lab.write("b.jar", content)
        plan = lab.plan(miners=[{"label": "m", "command": "true -cp a.jar:b.jar {support}"}])
        return plan.contestants[0].sha256

    assert hash_with("old") == hash_with("old") != hash_with("new")


def test_rows_from_another_type_of_machine_are_kept_separate(earlier):
    other = store.Machine(cpu="Z80", cores=1, system="CP/M")
    row = store.read_run(earlier.out).rows[0]
    store.append(earlier.out, row.model_copy(update={"task": "closed", "machine": other}))
    with pytest.raises(InputError, match=r"lecture, closed here: .* another machine \(Z80"):
        earlier.run(miners=[toy("toy")], tasks=["all", "closed"], repeats=3)
    frame = fimibench.load(earlier.out)
    assert list(frame[frame.machine == str(other)].task) == ["closed"]
    assert "machine 2: Z80" in render([earlier.out], earlier.folder / "report").read_text()


def test_redo_replaces_one_contestants_rows(earlier):
    row = store.read_run(earlier.out).rows[0]
    store.append(earlier.out, row.model_copy(update={"miner": "other"}))
    earlier.run(miners=[toy("toy", "drop")], redo=["toy"])
    rows = store.read_run(earlier.out).rows
    assert [(row.miner, row.status) for row in rows] == [("other", "ok"), ("toy", "wrong")]


def test_two_runs_cannot_share_a_folder(earlier):
    with (
        open_run(earlier.out, store.read_manifest(earlier.out), redo=[]),
        pytest.raises(InputError, match="another run is writing"),
    ):
        earlier.run(miners=[toy("toy")])


def test_resuming_removes_the_temporary_file_of_a_killed_run_and_adds_no_lock_file(earlier):
    (earlier.out / ".manifest.json.0123abcd.partial").write_text("{")
    earlier.run(miners=[toy("toy")], repeats=3)
    assert {path.name for path in earlier.out.iterdir()} == {store.MANIFEST, store.MEASUREMENTS}


def test_a_link_in_place_of_the_manifest_is_not_written_through(earlier):
    target = (earlier.out / store.MANIFEST).rename(earlier.folder / "elsewhere.json")
    (earlier.out / store.MANIFEST).symlink_to(target)
    before = target.read_bytes()
    earlier.run(miners=[toy("toy")], repeats=4)
    assert target.read_bytes() == before
    assert store.read_manifest(earlier.out).config["repeats"] == 4


def test_an_unknown_kind_of_pattern_is_refused(earlier):
    edit_manifest(earlier.out, datasets=[{"name": "lecture", "kind": "trees", "sha256": ""}])
    with pytest.raises(InputError, match="kind of pattern 'trees'"):
        store.read_run(earlier.out)


def test_new_folders_are_distinct_and_stay_under_results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folders = {new_folder("../a b").resolve() for _ in range(3)}
    assert len(folders) == 3
    assert {folder.parent for folder in folders} == {tmp_path.resolve() / "results"}


def test_a_folder_of_format_version_1_opens_completely(caplog):
    run = store.read_run(RUN_V1)
    assert not caplog.records
    assert {row.status for row in run.rows} == {"ok", "timeout", "skipped", "wrong", "crashed"}
    assert {info.kind for info in run.manifest.datasets} == {"itemsets", "cliques"}
    assert run.work
    assert run.manifest.factors
    assert len(run.rows) == len((RUN_V1 / store.MEASUREMENTS).read_text().splitlines())


def test_version_1_keeps_a_reference_verified_only_where_another_row_agrees(tmp_path):
    def verified(folder):
        rows = store.read_run(folder).rows
        return [(r.verified, r.confirmed_by) for r in rows if r.miner in ("lcm", "degeneracy")]

    assert verified(RUN_V1) == [("digest", "toy"), ("count", "toy")]
    alone = shutil.copytree(RUN_V1, tmp_path / "alone")
    lines = (alone / store.MEASUREMENTS).read_text().splitlines(keepends=True)
    without_toy = "".join(line for line in lines if '"miner":"toy"' not in line)
    (alone / store.MEASUREMENTS).write_text(without_toy)
    assert verified(alone) == [("none", None), ("none", None)]
    assert render([alone], tmp_path / "report").is_file()
    assert (alone / store.MEASUREMENTS).read_text() == without_toy
