"""What an entry takes and returns."""

import pkgutil
from importlib import import_module

import numpy as np
import pytest
from numpy.typing import NDArray

import fimine
from fimine.native.jit import entries_of, entry


@entry()
def weighted_sum(matrix, weight):
    total = 0.0
    for row in range(matrix.shape[0]):
        for column in range(matrix.shape[1]):
            total += weight * row * matrix[row, column]
    return total


@entry()
def is_first_positive(values: NDArray[np.int32]) -> bool:
    if len(values) == 0:
        raise IndexError("there is no first value")
    return values[0] > 0


def test_an_entry_without_annotations_is_compiled_for_the_types_that_it_is_given():
    matrix = np.arange(6).reshape(3, 2)
    assert weighted_sum(matrix, 0.5) == 11.5
    assert weighted_sum(matrix.astype(np.uint8), 2) == 46


def test_a_boolean_is_returned_and_an_exception_is_raised():
    assert is_first_positive(np.array([3], np.int32)) is True
    with pytest.raises(IndexError, match="there is no first value"):
        is_first_positive(np.empty(0, np.int32))


@pytest.mark.parametrize("values", [np.ones(2, np.int64), np.ones(4, np.int32)[::2], [1]], ids=str)
def test_an_argument_of_another_type_than_its_annotation_is_refused(values):
    with pytest.raises(TypeError):
        is_first_positive(values)


def test_every_entry_of_the_library_can_be_compiled_ahead_of_time():
    names = (module.name for module in pkgutil.walk_packages(fimine.__path__, "fimine."))
    entries = [entry for name in names for entry in entries_of(import_module(name))]
    assert len(entries) > 40
    assert [entry.__name__ for entry in entries if entry.signature is None] == []
