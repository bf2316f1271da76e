import io
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.typing import NDArray

from fimine import InputError, TooLarge, find_rules
from fimine.native.jit import entry
from fimine.native.pointers import as_bytes
from fimine.rules.kind import RULES
from fimine.sinks.decimals import MAX_DECIMAL_BYTES, append_decimal
from itemset_oracle import LECTURE, random_rows

NUMBERS = ["count", "support", "confidence", "lift", "leverage", "conviction"]
SHOP = [["whole milk", "=>", "tea"], ["whole milk", "=>"], ["whole milk", "tea"], ["=1+1", "tea"]]


def text_of(rules, format="fimi"):
    stream = io.BytesIO()
    rules.write(stream, format)
    return stream.getvalue()


def test_a_line_has_the_count_and_the_confidence():
    lines = text_of(find_rules(SHOP, 2, 0.5, consequent=["whole milk"])).splitlines()
    assert sorted(lines) == [b'"=>" => "whole milk" (2, 1.0)', b'tea => "whole milk" (2, 0.666667)']


@pytest.mark.parametrize("rows", [SHOP, random_rows(1, 30, 8)])
def test_text_reads_back_to_the_same_digest(rows):
    rules = find_rules([[str(item).replace(" ", "_") for item in row] for row in rows], 1, 0.2)
    assert RULES.digest_of(io.BytesIO(text_of(rules))) == rules.digest()


def test_the_digest_tells_a_rule_from_its_converse():
    one, other = (RULES.digest_of(io.BytesIO(b"%s (2, 1.0)\n" % s)) for s in (b"1 => 2", b"2 => 1"))
    assert one != other


def test_a_line_without_a_confidence_is_refused():
    with pytest.raises(InputError, match=r"where '1 2 => 3 4 \(5, 0.7\)' is expected"):
        RULES.digest_of(io.BytesIO(b"1 => 2 (2)\n"))


@pytest.mark.parametrize("format", ["csv", "tsv", "jsonl", "parquet"])
def test_tables_hold_every_measure(format):
    rules = find_rules(SHOP, 1, 0)
    stream = io.BytesIO(text_of(rules, format))
    if format == "parquet":
        table = pd.read_parquet(stream)
    elif format == "jsonl":
        table = pd.DataFrame(map(json.loads, stream)).fillna({"conviction": np.inf})
    else:
        lists = dict.fromkeys(RULES.shape.sides, json.loads)
        table = pd.read_csv(stream, sep="," if format == "csv" else "\t", converters=lists)
    assert list(table) == ["antecedents", "consequents", *NUMBERS]
    written = {(tuple(left), tuple(right)): numbers for left, right, *numbers in table.to_numpy()}
    assert written == {rule[:2]: pytest.approx(list(rule[2:]), rel=1e-14) for rule in rules}


def test_the_frame_is_that_of_mlxtend():
    patterns = pytest.importorskip("mlxtend.frequent_patterns")
    onehot = pd.DataFrame([dict.fromkeys(map(str, row), True) for row in LECTURE]).notna()
    itemsets = patterns.fpgrowth(onehot, 0.3, use_colnames=True)
    theirs = patterns.association_rules(itemsets, min_threshold=0.55)
    ours = find_rules(onehot, 0.3, 0.55).to_frame()
    assert ours["count"].is_monotonic_decreasing

    def by_sides(frame):
        rows = frame[ours.columns.drop("count")].to_numpy()
        return {(left, right): numbers for left, right, *numbers in rows}

    assert by_sides(ours) == {key: pytest.approx(row) for key, row in by_sides(theirs).items()}


def test_the_frame_of_top_keeps_its_order():
    rules = find_rules(LECTURE, 1, 0.1, top=9, by="leverage")
    frame = rules.to_frame()
    assert frame["leverage"].tolist() == [rule.leverage for rule in rules]
    assert frame["antecedents"].tolist() == [frozenset(rule.antecedent) for rule in rules]


@pytest.mark.parametrize("rows", [[], [[1], [2]]])
@pytest.mark.parametrize("top", [None, 3])
def test_no_rules(rows, top):
    rules = find_rules(rows, 1, 0.5, top=top)
    assert (list(rules), rules.count(), text_of(rules)) == ([], 0, b"")
    assert rules.to_frame().shape == (0, 10)


def test_too_many_supports_are_refused_early():
    with pytest.raises(TooLarge, match=r"to find rules.*Raise the support"):
        find_rules([list(range(60))], 1, 0.5).count()
    assert find_rules([list(range(60))], 1, 0.5, max_length=2).count() == 60 * 59


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"min_confidence": 70}, "a fraction from 0 to 1"),
        ({"min_confidence": "high"}, "a fraction from 0 to 1"),
        ({"min_lift": -1}, "the least lift"),
        ({"consequent": ["tee"]}, "no item 'tee'; did you mean 'tea'"),
        ({"max_consequent_length": 0}, "max_consequent_length"),
        ({"top": 1, "by": "luck"}, "measure"),
    ],
)
def test_bad_arguments(keywords, message):
    with pytest.raises(InputError, match=message):
        find_rules(SHOP, **{"min_support": 1, "min_confidence": 0.5, **keywords})


@entry()
def _write_decimal(text: NDArray[np.uint8], value: float, n_digits: int) -> int:
    start = as_bytes(text.ctypes.data)
    return append_decimal(start, value, n_digits) - start


def decimal(value, n_digits):
    text = np.empty(MAX_DECIMAL_BYTES, np.uint8)
    return text[: _write_decimal(text, value, n_digits)].tobytes().decode()


@given(st.floats(1e-25, 1e14), st.sampled_from([1, -1]))
def test_decimals_have_fifteen_digits(size, sign):
    assert float(decimal(sign * size, 15)) == pytest.approx(sign * size, rel=1e-14, abs=0)


def test_decimals_are_short():
    values = [0.0, 0.7, 12.0, 9.9999999, 0.99999999, -0.000123456789, 1234567.0]
    texts = ["0.0", "0.7", "12.0", "10.0", "1.0", "-0.000123457", "1234567.0"]
    assert [decimal(value, 6) for value in values] == texts


def test_a_measure_to_rank_by_is_refused_without_top():
    with pytest.raises(InputError, match="say how many with top"):
        find_rules(LECTURE, 1, 0.1, by="confidence")
