"""How Python calls a compiled entry: as a C function of numbers and addresses.

An integer, a boolean or a struct's address is passed as one 64-bit word, and a float as a double.
An array is passed as its address, and then its length in each dimension. The last argument is the
address of two words, into which the function writes its result. It returns a `Status`.
"""

import ctypes
from collections.abc import Callable
from enum import IntEnum
from typing import Any, get_args, get_origin

import numpy as np

from fimine.native.value_types import ArrayType, StructBase

SYMBOL = "fimine_entry"

Signature = tuple[Any, ...]  # the type of each argument

_Result = ctypes.c_int64 * 2


class Status(IntEnum):
    """What the two words of the result hold."""

    NONE = 0
    INT = 1
    BOOL = 2
    FLOAT = 3
    RAISED = 4  # the address and the size of a pickled exception


def flatten(arguments: tuple[Any, ...]) -> tuple[Signature, list[Any]]:
    """The types of some arguments, and the numbers that are passed for them."""
    signature, numbers = list[Any](), list[Any]()
    for value in arguments:
        if isinstance(value, StructBase):
            signature.append(type(value))
            numbers.append(value._address)
        elif isinstance(value, np.ndarray) and value.flags.c_contiguous:
            signature.append(ArrayType(value.dtype, value.ndim))
            numbers += value.ctypes.data, *value.shape
        elif isinstance(value, int | np.integer | np.bool_):
            signature.append(int)
            numbers.append(int(value))
        elif isinstance(value, float):
            signature.append(float)
            numbers.append(value)
        else:
            raise TypeError(f"an entry takes numbers, structs and contiguous arrays, not {value!r}")
    return tuple(signature), numbers


def declared_signature(function: Any) -> Signature | None:
    """The types that a function's annotations give to its parameters, if they give them all."""
    code, signature = function.__code__, list[Any]()
    for name in code.co_varnames[: code.co_argcount]:
        annotation = function.__annotations__.get(name)
        if annotation in (int, bool, float):
            signature.append(float if annotation is float else int)
        elif (dtype := _declared_dtype(annotation)) is not None:
            signature.append(ArrayType(dtype, 1))
        elif isinstance(annotation, type) and issubclass(annotation, StructBase):
            signature.append(annotation)
        else:
            return None
    return tuple(signature)


def _declared_dtype(annotation: Any) -> np.dtype[Any] | None:
    """The dtype in `NDArray[np.int32]`, which older versions of numpy expand to `ndarray[...]`."""
    for scalar in get_args(annotation)[-1:]:
        scalar = get_args(scalar)[0] if get_origin(scalar) is np.dtype else scalar
        if scalar in np.sctypeDict.values():
            return np.dtype(scalar)
    return None


def bind(address: int, signature: Signature, gil: bool) -> Callable[[list[Any]], Any]:
    """A Python function that calls the entry at `address` with the numbers from `flatten`."""
    parameters: list[Any] = []
    for of in signature:
        n_words = 1 + of.ndim if isinstance(of, ArrayType) else 1
        parameters += [ctypes.c_double if of is float else ctypes.c_int64] * n_words
    prototype = ctypes.PYFUNCTYPE if gil else ctypes.CFUNCTYPE
    function = prototype(ctypes.c_int64, *parameters, _Result)(address)

    def call(numbers: list[Any]) -> Any:
        result = _Result()
        match function(*numbers, result):
            case Status.INT:
                return result[0]
            case Status.BOOL:
                return bool(result[0])
            case Status.FLOAT:
                return ctypes.c_double.from_buffer(result).value
            case Status.RAISED:
                import pickle

                error_class, arguments, _ = pickle.loads(ctypes.string_at(result[0], result[1]))
                raise error_class(*arguments or ())
        return None

    return call
