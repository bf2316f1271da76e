import pytest
from click.testing import CliRunner

from fimibench.cli import main


def datasets(*arguments):
    return CliRunner().invoke(main, ["datasets", *map(str, arguments)])


def words(result):
    assert result.exit_code == 0, result.output
    return " ".join(result.stdout.split())


@pytest.fixture(autouse=True)
def no_data(monkeypatch):
    monkeypatch.delenv("FIMIBENCH_DATA", raising=False)


def test_list_says_where_each_dataset_is(tmp_path):
    (tmp_path / "chess.dat").touch()
    listing = words(datasets("list", "--data-dir", tmp_path))
    assert f"chess dense structured 3,196 rows, 75 items {tmp_path / 'chess.dat'}" in listing
    assert "pumsb dense structured 49,046 rows, 2,113 items to fetch" in listing


def test_fetch_names_every_dataset_that_it_could_not_get():
    result = datasets("fetch", "chess", "lesmis")
    assert result.exit_code == 2
    assert "chess is missing: FIMIBENCH_OFFLINE is set" in result.stderr
    assert "lesmis is missing: the catalog has no address" in result.stderr


def test_describe_prints_the_shape_and_the_counts(tmp_path):
    (path := tmp_path / "six.dat").write_text("1 2 5 6 7 9\n2 3 4 5\n1 2 7 8 9\n1 7 9\n2 7 9\n2\n")
    assert words(datasets("describe", path, "--support", "50%")) == (
        f"{path} rows 6 items 9 mean length 3.67 max length 6 support all closed maximal 3 11 4 2"
    )


def test_describe_counts_each_side_of_a_bipartite_graph(tmp_path):
    (path := tmp_path / "members.txt").write_text("1 1\n1 2\n1 3\n2 3\n")
    assert words(datasets("describe", "--bipartite", path)) == (
        f"{path} left vertices 2 right vertices 3 edges 4 max degree 3"
    )


def test_a_generated_graph_keeps_its_isolated_vertices(tmp_path):
    words(datasets("generate", "gnp", "n=50", "p=0", "-o", tmp_path / "g.txt"))
    assert "vertices 50 edges 0" in words(datasets("describe", "--graph", tmp_path / "g.txt"))


def test_generate_writes_the_same_to_a_file_and_to_standard_output(tmp_path):
    result = datasets("generate", "T5I2P20D30", "--seed", 4, "-o", tmp_path / "q.dat")
    assert "(generated)" in result.stderr
    assert datasets("generate", "T5I2P20D30", "seed=4").stdout == (tmp_path / "q.dat").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["generate", "zipf", "rows"], "KEY=NUMBER"),
        (["generate", "zipf", "-o", "no/such/folder.dat"], "no/such/folder.dat: No such file"),
        (["describe", "nowhere.dat"], "nowhere.dat: no such file"),
        (["describe", "--graph", "--bipartite", "chess"], "cannot be used together"),
        (["describe", "chss"], "did you mean 'chess'"),
    ],
)
def test_bad_input_exits_2(arguments, message):
    result = datasets(*arguments)
    assert result.exit_code == 2
    assert message in result.stderr
