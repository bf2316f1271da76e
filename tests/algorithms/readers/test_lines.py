"""The compiled tokenizer, compared with Python's own splitting of lines."""

import io
import random
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fimine
from fimine.readers.text import lines, splitting, streams


def rows_of(data):
    names, offsets = list(map(str, data.names)), data.offsets.tolist()
    elements = [names[item] for item in data.items.tolist()]
    return [elements[start:end] for start, end in pairwise(offsets)]


def split(text):
    return [[token.decode() for token in dict.fromkeys(line.split())] for line in text.splitlines()]


def random_text(seed, n_lines, n_tokens):
    rng = random.Random(seed)
    tokens = [f"{'token-é'[: rng.randrange(8)] * rng.randrange(4)}{n}" for n in range(n_tokens)]
    made = (" ".join(rng.choices(tokens, k=rng.randrange(9))) for _ in range(n_lines))
    return "\n".join(made).encode()


@given(
    st.lists(
        st.sampled_from([" ", "\t", "\n", "\r", "\r\n", "1", "07", "é", "abcdefg"]), max_size=150
    )
)
def test_any_mix_of_tokens_whitespace_and_line_ends_is_split_as_python_splits_it(parts):
    text = "".join(parts).encode()
    assert rows_of(lines.read_lines(io.BytesIO(text))) == split(text)


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("chunk_size", [7, 64, 1000])
def test_lines_may_span_chunks_and_be_longer_than_a_chunk(monkeypatch, chunk_size, end):
    monkeypatch.setattr(streams, "CHUNK_SIZE", chunk_size)
    text = random_text(chunk_size, 300, 50).replace(b"\n", end)
    assert rows_of(lines.read_lines(io.BytesIO(text))) == split(text)


@pytest.mark.parametrize("n_threads", [1, 2, 7])
def test_any_number_of_threads_reads_a_file_with_many_distinct_tokens(
    monkeypatch, tmp_path, n_threads
):
    monkeypatch.setattr(splitting, "_MIN_PART_BYTES", 1000)
    text = random_text(0, 20_000, 30_000)
    (tmp_path / "rows.dat").write_bytes(text)
    with (tmp_path / "rows.dat").open("rb") as file:
        assert rows_of(lines.read_lines(file, n_threads)) == split(text)


@pytest.mark.parametrize(
    ("text", "names"),
    [(b"3 10 -2 0", [3, 10, -2, 0]), (b"7 007", ["7", "007"]), (b"1 1.0 a", ["1", "1.0", "a"])],
)
def test_names_are_integers_only_if_all_are_written_so(text, names):
    assert list(lines.read_lines(io.BytesIO(text)).names) == names


@pytest.mark.parametrize("text", [b"1 2\x00 3\n", b"caf\xe9\n"])
def test_bytes_that_are_not_text_are_refused(text):
    with pytest.raises(fimine.InputError, match="not UTF-8 text"):
        lines.read_lines(io.BytesIO(text))


def test_a_database_reads_back_as_it_was_written():
    text, stream = random_text(1, 500, 40), io.BytesIO()
    lines.read_lines(io.BytesIO(text)).take([5, 0, 5, *range(499)]).write(stream)
    expected = split(text)
    assert split(stream.getvalue()) == [expected[5], expected[0], expected[5], *expected[:499]]
