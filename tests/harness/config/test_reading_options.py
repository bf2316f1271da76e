"""The keys of a dataset that say how to read its file."""

import pytest

import fimine
from fimibench.config.loading import load_config
from fimibench.plan.series import make_plan
from transaction_rows import rows_of


def source_of(lab, text, keys):
    lab.write("shop.txt", text)
    config = lab.write("c.yaml", f"datasets: [{{path: shop.txt, supports: [1], {keys}}}]\n")
    return make_plan(load_config(str(config))).series[0].source


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("Sales\n#draft\ntea jam\ntea\n", "skip_lines: 1, comments: true"),
        ("id,what,n\n1,tea,1\n1,jam,2\n2,tea,1\n2,bun,-1\n", "id_column: id, quantity_column: n"),
        ("id,what\n1,tea+jam\n2,tea\n", "layout: long, header: true, item_separator: +"),
        ("tea,jam\ntea\n", "layout: basket, id_column: none, item_separator: none"),
        ("tea=2, jam\ntea\n", "input_format: orange"),
    ],
)
def test_the_keys_reach_the_reader(lab, text, keys):
    source = source_of(lab, text, keys)
    data = fimine.read_transactions(source.data, **source.read_options)
    assert rows_of(data) == [{"tea", "jam"}, {"tea"}]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("shete: Sales", "did you mean 'sheet'"),
        ("skip_lines: -1", "lines to skip"),
        ("comments: maybe", "true or false"),
        ("input_format: parkett", "parquet"),
        ("layout: basket, quantity_column: n", "only for the layout long"),
    ],
)
def test_a_bad_key_is_refused_with_its_line(lab, keys, message):
    with pytest.raises(fimine.InputError, match=f"c.yaml, line 1.*{message}"):
        source_of(lab, "tea jam\n", keys)
