"""The options of `fimibench cliques` that pick some of the cliques."""

import pytest


@pytest.fixture
def edges(tmp_path):
    (tmp_path / "edges.txt").write_text("1 2\n2 3\n3 1\n3 4\n4 5\n")
    return tmp_path / "edges.txt"


def test_top_and_the_filters_pick_cliques(call, edges):
    assert call("cliques", edges, "--top", "1").stdout == "1 2 3\n"
    assert call("cliques", edges, "--top", "1", "--excluding", "1").stdout == "3 4\n4 5\n"
    assert call("cliques", edges, "--containing", "3", "--count").stdout == "2\n"
    both = ("--containing", "3", "--containing", "1")
    assert call("cliques", edges, *both, "--task", "all", "--count").stdout == "2\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--min-left", "2"), "--min-left needs --task bicliques"),
        (("--task", "bicliques", "--top", "2"), "--top needs --task all or --task maximal"),
        (("--containing", "9"), "no vertex '9'"),
        (("--top", "0"), "top"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(call, edges, arguments, message):
    result = call("cliques", edges, *arguments)
    assert result.exit_code != 0 and message in result.stderr
