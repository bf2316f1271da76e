"""Six baskets, and helpers for the tests that save them in many ways and read them back."""

import pytest

import fimine
from fimine.errors import OptionsNeeded
from transaction_rows import rows_of

BASKETS = [
    ["tea", "jam", "bun"],
    ["tea", "jam"],
    ["tea", "bun"],
    ["jam", "bun"],
    ["tea"],
    ["tea", "jam", "oat-milk"],
]
ROWS = [set(basket) for basket in BASKETS]
ITEMS = ["tea", "jam", "bun", "oat-milk"]
PAIRS = [(order, item) for order, basket in enumerate(BASKETS, 101) for item in basket]


def lines(form, *above):
    """A text with the lines `above`, and then the line `form(number, basket)` for each basket."""
    return "\n".join([*above, *(form(*numbered) for numbered in enumerate(BASKETS, 1))]) + "\n"


def read(data, **options):
    return rows_of(fimine.read_transactions(data, **options))


def choices_for(data, match=None, **options):
    """The sets of options that the reader asks the user to choose from."""
    with pytest.raises(OptionsNeeded, match=match) as asked:
        fimine.read_transactions(data, **options)
    return list(asked.value.choices.values())


def read_after_asking(data, *answers, **options):
    """Read data, and check that the reader asks for each of `answers` in turn, and for no more."""
    for answer in answers:
        assert answer in choices_for(data, **options)
        options |= answer
    return read(data, **options)
