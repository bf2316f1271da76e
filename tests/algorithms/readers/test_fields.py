"""The compiled parser of delimited text, compared with the `csv` module."""

import csv
import io

from hypothesis import given
from hypothesis import strategies as st

from fimine.readers.text.fields import split_fields

FIELDS = st.text('ab é,;\t"\n\r', max_size=5) | st.just("long " * 30)


@given(
    rows=st.lists(st.lists(FIELDS, max_size=5), max_size=8),
    separator=st.sampled_from(",;\t"),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_is_read_back_with_its_lines(rows, separator, end, quoting):
    text, expected = "", []
    for row in rows:
        csv.writer(stream := io.StringIO(), delimiter=separator, quoting=quoting).writerow(row)
        if any(fields := [field.strip() for field in row]):
            expected.append((len(text.encode().splitlines()) + 1, fields))
        text += stream.getvalue().removesuffix("\r\n") + end
    grid, bad_line = split_fields(text.encode(), separator)
    assert (grid.rows(len(rows)), bad_line) == (expected, None)


@given(st.text("ab \t\n\r#", max_size=60))
def test_a_space_stands_for_any_run_of_blanks(text):
    lines = enumerate(map(str.split, text.splitlines()), 1)
    expected = [(line, words) for line, words in lines if words and words[0] != "#"]
    assert split_fields(text.encode(), " ", ["# "])[0].rows(60) == expected


def test_only_the_wanted_columns_get_values():
    grid, _ = split_fields(b"a,b,c\nd,,f,g\nh", ",", columns=[1])
    assert grid.fields.codes.tolist() == [-2, 0, -2, -2, -1, -2, -2, -2]
    assert list(grid.fields.values) == ["b"]
