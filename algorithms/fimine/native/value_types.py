"""The types of the values in compiled code, described without numba.

A type is `int`, `bool`, `float`, `None`, a subclass of `Pointer` or of `StructBase`, a `VectorType`
or an `ArrayType`. `compiler.py` translates these into numba's types.
"""

from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np


class Pointer:
    """A raw pointer to integers of `bits` bits. It exists only in kernels, and has no instances."""

    bits: ClassVar[int]

    if TYPE_CHECKING:

        def __getitem__(self, index: int) -> int: ...
        def __setitem__(self, index: int, value: int) -> None: ...
        def __add__(self, count: int) -> Self: ...
        def __sub__(self, start: Self) -> int: ...

        # Python code sets a struct's pointer field to an array, and reads that array back.
        def __get__(self, struct: object, owner: object) -> Self: ...
        def __set__(self, struct: object, value: Self | np.ndarray) -> None: ...
        def __array__(self) -> np.ndarray: ...


class StructBase:
    """What the compiler needs to know of a `Struct`: one 64-bit word for each field, in order."""

    _field_types: ClassVar[dict[str, Any]]
    _address: int


class VectorType(NamedTuple):
    """A vector of integers. A mask has lanes of one bit."""

    bits: int
    lanes: int


class ArrayType(NamedTuple):
    """A contiguous numpy array, which only an entry can be given."""

    dtype: np.dtype[Any]
    ndim: int
