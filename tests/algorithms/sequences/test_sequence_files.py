"""Reading sequences from files and objects, and every way of taking their results."""

import csv
import io
import json
import shlex
from datetime import date, datetime

import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner

import fimine
from fimibench.cli.sequences import sequences as command
from fimine.errors import OptionsNeeded
from fimine.kinds import KINDS
from sequence_oracle import brute_force

ROWS = [[("jam", "tea"), ("tea",), ("egg",)], [("tea",), ("egg", "jam")]]
TABLE = [("a", 3, "egg"), ("b", 9, "tea"), ("a", 1, "tea"), ("b", 10, "jam"), ("a", 1, "jam")]
TABLE += [("a", 2, "tea"), ("b", 10, "egg"), ("a", 1, "tea")]
COLUMNS = {"id_column": "user", "time_column": "time", "item_column": "item"}


def named(data):
    return [[tuple(data.names[i] for i in event) for event in row] for row in data.to_python()]


def read(text, **options):
    return named(fimine.read_sequences(io.BytesIO(text.encode()), **options))


def table(spell=str):
    return "user,time,item\n" + "".join(f'{u},"{spell(t)}",{i}\n' for u, t, i in TABLE)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2 1 2 -1 3 -1 -2\n\n-2\n1 -1 -2", [[(1, 2), (3,)], [], [(1,)]]),
        ("\ufeff1 -1 1 -1 -2\r\n", [[(1,), (1,)]]),
        ("@CONVERTED_FROM_TEXT\n@ITEM=1=a b\n@ITEM=-1=|\n1 -1 2 -1 -2\n", [[("a b",), ("2",)]]),
        ("6 9 6\n4\n", [[(6,), (9,), (6,)], [(4,)]]),
        ("# pages\nhome cart home\nhelp\n", [[("home",), ("cart",), ("home",)], [("help",)]]),
        ("", []),
    ],
)
def test_lines(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    ("text", "choice", "expected"),
    [
        ("1 -1 0\n", {"input_format": "tokens"}, [[(1,), (-1,), (0,)]]),
        ("1 -1 -2\n1 2 -1 3\n", {"input_format": "spmf"}, [[(1,)], [(1, 2), (3,)]]),
        ("a,b,a\nb c,a\n", {"layout": "wide"}, [[("a",), ("b",), ("a",)], [("b c",), ("a",)]]),
        ("#go on\ngo\n", {"comments": True}, [[("go",)]]),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(text, choice, expected):
    with pytest.raises(OptionsNeeded, match="read_sequences") as caught:
        read(text)
    assert choice in caught.value.choices.values()
    assert read(text, **choice) == expected


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("1 -1 -2\n1 -1 -2 2 -1 -2\n", {}, "line 2 goes on after -2"),
        ("<0> 1 -1 <1> 2 -1 -2\n", {}, "with times, values or utilities"),
        ("1\t1\t7\n1\t2\t8\n", {}, "as in a table"),
        (table(), {}, "say how the sequences are laid out"),
        (table(), {"id_column": "user", "item_column": "item"}, "time_column='NAME'"),
        (table(lambda t: f"day {t}"), COLUMNS, "time_format="),
        (table(lambda t: f"{t + 12}012020"), COLUMNS, "dates that end in the year"),
        (table(), {**COLUMNS, "time_format": "%d/%m"}, "cannot read the time '3'"),
        ("1 2\n", {"input_format": "tokens", "time_column": "t"}, "does not apply"),
    ],
)
def test_bad_files(text, options, message):
    with pytest.raises(fimine.InputError, match=message):
        read(text, **options)


@pytest.mark.parametrize(
    "spell",
    [
        str,
        lambda t: f"{t}.0",
        lambda t: f"2020-{t:02}-01T08:00:00Z",
        lambda t: f"{30 - t}-{t:02}-2020",
        lambda t: f"{t}/{30 - t}/2020 {t}:05",
        lambda t: f"{date(2020, t, 1):%b %d, %Y}",
        lambda t: f"{datetime(2020, 1, 1, t + 8):%I:%M %p}",
    ],
)
def test_times_are_compared_by_their_meaning(spell):
    assert read(table(spell), **COLUMNS) == read(table(spell), time_column="time") == ROWS


def test_an_ambiguous_date_asks_for_its_format():
    text = table(lambda t: f"{t:02}/{12 - t:02}/2020 10:00")
    with pytest.raises(OptionsNeeded, match="can be read in several ways") as caught:
        read(text, **COLUMNS)
    day_first, month_first = caught.value.choices.values()
    assert read(text, **COLUMNS, **month_first) == ROWS
    assert read(text, **COLUMNS, **day_first) == [row[::-1] for row in ROWS]


def test_objects_and_other_tables(tmp_path):
    frame = pd.DataFrame(TABLE, columns=["user", "time", "item"])
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_json(tmp_path / "t.jsonl", orient="records", lines=True)
    dated = frame.assign(time=pd.to_datetime(frame.time, unit="D"))
    tables = [frame, dated, pl.from_pandas(dated), frame.to_dict("records")]
    for data in [*tables, tmp_path / "t.parquet", tmp_path / "t.jsonl"]:
        assert named(fimine.read_sequences(data, **COLUMNS)) == ROWS
    mixed = [[{"tea", "jam"}, "tea", [], ["egg"]], ("tea", ("jam", "egg"))]
    for data in (mixed, iter(mixed), pd.Series(mixed), dict(enumerate(mixed))):
        assert named(fimine.read_sequences(data)) == ROWS
    for bad, message in [(["ACGT"], "split it"), ([{1, 2}], "no order"), (frame, "which columns")]:
        with pytest.raises(fimine.InputError, match=message):
            fimine.read_sequences(bad)


def test_data_reads_back_from_its_text(tmp_path):
    fimine.read_sequences([*ROWS, []]).write(tmp_path / "data.spmf")
    assert named(fimine.read_sequences(tmp_path / "data.spmf")) == [*ROWS, []]


def written(found, format=None):
    found.write(stream := io.BytesIO(), format)
    return stream.getvalue()


@pytest.mark.parametrize("top", [None, 1000])
@pytest.mark.parametrize("rows", [ROWS, [[("a",)] * 70]])
def test_all_sinks_agree(rows, top, tmp_path):
    found = fimine.find_sequences(rows, 1, top=top)
    expected = brute_force(ROWS, 1) if rows is ROWS else {(("a",),) * n: 1 for n in range(1, 71)}

    def nested(pairs):
        return {tuple(map(tuple, events)): int(count) for events, count in pairs}

    assert dict(iter(found)) == expected
    lines = {f"{''.join(' '.join(e) + ' -1 ' for e in p)}#SUP: {n}" for p, n in expected.items()}
    assert set(written(found).decode().splitlines()) == lines
    assert KINDS["sequences"].digest_of(io.BytesIO(written(found))) == found.digest()
    frame = found.to_frame()
    assert list(frame.columns) == ["support", "sequence", "count"]
    assert dict(zip(frame.sequence, frame["count"], strict=True)) == expected
    records = map(json.loads, written(found, "jsonl").splitlines())
    assert nested((r["sequence"], r["count"]) for r in records) == expected
    records = csv.DictReader(io.StringIO(written(found, "csv").decode()))
    assert nested((json.loads(r["sequence"]), r["count"]) for r in records) == expected
    found.write(tmp_path / "out.parquet")
    stored = pl.read_parquet(tmp_path / "out.parquet")
    assert nested(stored.select("sequence", "count").iter_rows()) == expected


def test_a_digest_depends_on_order_and_on_events():
    def digest(line):
        return KINDS["sequences"].digest_of(io.BytesIO(line.encode()))

    lines = ["1 -1 2 -1", "2 -1 1 -1", "1 2 -1", "1 -1 1 -1 2 -1", "1 -1 1 2 -1", "1 2 -1 1 -1"]
    assert len({digest(f"{line} #SUP: 5") for line in lines}) == len(lines)
    assert digest("2 1 -1 #SUP: 5") == digest("1 2 -1 #SUP: 5")
    assert digest("(9)\n1 2 (5)") == digest("1 -1 2 -1 #SUP: 5")


def test_a_name_is_never_taken_for_the_end_of_an_event():
    found = fimine.find_sequences([[-1, "a b"]], 1, "maximal")
    assert written(found) == b'"-1" -1 "a b" -1 #SUP: 1\n'
    found = fimine.find_sequences([[-1, 5]], 1)
    assert KINDS["sequences"].digest_of(io.BytesIO(written(found))) == found.digest()


def test_the_command_shows_how_to_settle_a_date(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text(table(lambda t: f"{t:02}/01/2020"))
    words = [str(path), "-s", "2", "--task", "maximal", "--time-column", "time"]
    advice = str(CliRunner().invoke(command, words).exception).splitlines()[2]
    result = CliRunner().invoke(command, shlex.split(advice)[2:])
    assert sorted(result.stdout.splitlines()) == ["jam -1 #SUP: 2", "tea -1 egg -1 #SUP: 2"]
