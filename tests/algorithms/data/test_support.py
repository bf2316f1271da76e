from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from fimine import InputError
from fimine.data.support import Support


@pytest.mark.parametrize(
    ("given", "n_rows", "count"),
    [
        (959, 10, 959),
        ("959", 10, 959),
        (np.int32(3), 10, 3),
        (0.07, 100, 7),
        (np.float32(0.07), 100, 7),
        (Decimal("0.07"), 100, 7),
        (Fraction(1, 3), 10, 4),
        (0.14, 50, 7),
        ("14 %", 50, 7),
        ("1e-3", 2500, 3),
        (1e-7, 10, 1),
        (1.0, 42, 42),
        ("100%", 42, 42),
        (0.5, 0, 1),
    ],
)
def test_a_support_becomes_a_count_exactly(given, n_rows, count):
    assert Support.parse(given).count(n_rows) == count


@pytest.mark.parametrize("given", [0, -1, 0.0, 1.5, "101%", "0,5", "", None, True, float("nan")])
def test_a_meaningless_support_is_refused_by_name(given):
    with pytest.raises(InputError) as error:
        Support.parse(given)
    assert repr(str(given)) in str(error.value)
