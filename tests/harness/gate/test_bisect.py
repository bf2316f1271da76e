"""`bisect` and `history --backfill` on real repositories, and the search on made-up graphs."""

import random

import pytest

from fimibench.gate.bisection import Bisector, CommitGraph
from repositories import command, script

BUILD = "test ! -e broken && cp miner.sh miner"
FINE, SLOW, WRONG = script(), script("sleep 0.04"), script(answer="1 (2)\\n")


def commit_all(repo, miners):
    """Make a commit for each script. None stands for a commit that does not build."""
    commits = []
    for number, miner in enumerate(miners):
        (repo.folder / "broken").unlink(missing_ok=True)
        files = {"miner.sh": miner} if miner else {"broken": ""}
        commits.append(repo.commit(files | {"version": str(number)}))
    return commits


def bisect(call, good):
    return call("bisect", "c.yaml", "--good", good, "--threshold", "300%")


@pytest.mark.parametrize("seed", range(30))
def test_the_search_finds_the_first_bad_commit_among_merges(seed):
    generator = random.Random(seed)
    parents = {"1": ["0"]}
    for number in range(2, 60):
        parents[str(number)] = [str(number - 1), str(generator.randrange(number))][seed % 2 :]
    parents["last"] = list(parents)
    culprit = generator.choice(list(parents))
    bad = {culprit}
    for commit, own in parents.items():
        if bad & set(own):
            bad.add(commit)
    graph = CommitGraph(parents)
    while commit := graph.next_commit():
        graph.states[commit] = "bad" if commit in bad else "good"
    assert graph.suspects() == [culprit]
    assert graph.last_good("0") in [*parents[culprit], "0"]
    assert seed % 2 or len(graph.states) <= 6


def test_the_slow_commit_is_found_past_others_that_fail_and_only_its_cell_is_measured(
    repo, call, tmp_path
):
    log = tmp_path / "calls"
    repo.config(command("miner"), command("other"), build=BUILD)
    repo.write({"other": script(f"cat version >> '{log}'")})
    commits = commit_all(repo, [FINE, FINE, script("exit 1"), None, FINE, SLOW, SLOW])
    before = repo.state()
    result = bisect(call, commits[0])
    assert (result.exit_code, result.stdout) == (1, f"{commits[5]}\n")
    assert "skipped, since the build" in result.stderr and "times as slow" in result.stderr
    assert set(log.read_text()) == {"0", "6"}
    assert repo.state() == before


def test_a_time_out_counts_as_slow(repo, call):
    repo.config(command("miner"), build=BUILD, limits={"time": "500ms"})
    commits = commit_all(repo, [FINE, script("sleep 9"), SLOW])
    assert bisect(call, commits[0]).stdout.split() == [commits[1]]


def test_a_wrong_answer_behind_a_commit_that_does_not_build_has_two_suspects(repo, call):
    repo.config(command("miner"), build=BUILD)
    commits = commit_all(repo, [FINE, FINE, None, WRONG, WRONG])
    result = bisect(call, commits[0])
    assert (result.exit_code, result.stdout.split()) == (1, commits[2:4])


def test_a_step_that_noise_has_misled_is_measured_again(repo, call, monkeypatch):
    repo.config(command("miner"), build=BUILD)
    commits = commit_all(repo, [FINE, FINE, FINE, FINE, WRONG])
    misled, state_of = iter(["bad"]), Bisector._state_of
    monkeypatch.setattr(Bisector, "_state_of", lambda *given: next(misled, state_of(*given)))
    assert bisect(call, commits[0]).stdout.split() == [commits[4]]


@pytest.mark.parametrize(("miner", "status"), [(FINE, 0), (WRONG, 4)], ids=["fine", "wrong"])
def test_no_commit_is_named_if_the_ends_are_alike_or_swapped(repo, call, miner, status):
    repo.config(command("miner"), build=BUILD)
    commits = commit_all(repo, [miner, miner])
    result = bisect(call, commits[0])
    assert (result.exit_code, result.stdout) == (status, "")
    swapped = call("bisect", "c.yaml", "--good", "HEAD", "--bad", "HEAD~")
    assert swapped.exit_code == 2 and "ancestor" in swapped.stderr


def test_a_backfill_skips_what_does_not_build_and_resumes(repo, call, tmp_path):
    repo.config(command("miner"), build=BUILD)
    commits = commit_all(repo, [None, FINE, WRONG, None, FINE, SLOW])
    runs = tmp_path / "runs"
    words = "history", runs, "--config", "c.yaml", "--threshold", "300%", "--backfill"
    assert call(*words, f"{commits[0]}..{commits[4]}").exit_code == 0
    # This is what a kill in the middle of a check leaves behind.
    (done,) = runs.glob(f"{commits[4][:10]}*")
    done.rename(f"{done}.unfinished")
    (kept,) = runs.glob(f"{commits[2][:10]}*/measurements.jsonl")
    written = kept.stat().st_mtime_ns

    printed = " ".join(call(*words, f"{commits[0]}..").stdout.split())
    short = [commit[:10] for commit in commits]
    for change, good, bad in (("wrong answer", 1, 2), ("repaired", 2, 4), ("step", 4, 5)):
        assert f"{change} {short[good]}..{short[bad]}" in printed
    assert "a change" in printed and "over 4 commits" in printed
    assert kept.stat().st_mtime_ns == written and not list(runs.glob("*.unfinished"))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--backfill", "HEAD~..HEAD"], "needs --config"),
        (["--backfill", "HEAD", "--config", "c.yaml"], "not a range"),
        (["--backfill", "HEAD..HEAD~", "--config", "c.yaml"], "older revision first"),
        ([], "no folder"),
    ],
)
def test_bad_usage_of_a_backfill_is_status_2(repo, call, words, cause):
    repo.config(command("miner"))
    commit_all(repo, [FINE, FINE])
    result = call("history", "runs", *words)
    assert result.exit_code == 2 and cause in result.stderr
