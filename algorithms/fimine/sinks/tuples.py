"""A batch of results as Python tuples or frozensets, made through the interpreter's C API.

Slicing and converting from Python takes several times as long as the search itself.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numpy.typing import NDArray

from fimine.native.jit import call_llvm, entry, inlined, primitive
from fimine.native.pointers import I8, I32, I64, as_int64s
from fimine.sinks.batches import Batch

_OBJECT = I8.as_pointer()


def _constructor(name: str) -> Any:
    def make(builder: Any, argument: Any) -> Any:
        return builder.ptrtoint(call_llvm(builder, name, _OBJECT, argument), I64)

    return primitive(types.int64)(make)


def _setter(name: str) -> Any:
    def set_item(builder: Any, container: Any, index: Any, item: Any) -> None:
        container, item = builder.inttoptr(container, _OBJECT), builder.inttoptr(item, _OBJECT)
        call_llvm(builder, name, I32, container, index, item)

    return primitive(types.none)(set_item)


# Objects are their addresses. Both setters take over the caller's reference to the item.
_new_tuple, _new_int = _constructor("PyTuple_New"), _constructor("PyLong_FromLongLong")
_set_in_tuple, _set_in_list = _setter("PyTuple_SetItem"), _setter("PyList_SetItem")


@primitive(types.int64)
def _retain(builder: Any, address: Any) -> Any:
    call_llvm(builder, "Py_IncRef", ir.VoidType(), builder.inttoptr(address, _OBJECT))
    return address


@inlined
def _checked(address: int) -> int:
    if address == 0:
        raise MemoryError
    return address


@entry(gil=True)
def _fill(results: int, names: int, items: Any, ends: Any, supports: Any) -> None:
    start = 0
    for index in range(len(ends)):
        result = _checked(_new_tuple(ends[index] - start))
        for position in range(ends[index] - start):
            _set_in_tuple(result, position, _retain(as_int64s(names)[items[start + position]]))
        if supports[index]:
            pair = _checked(_new_tuple(2))
            _set_in_tuple(pair, 0, result)
            _set_in_tuple(pair, 1, _checked(_new_int(supports[index])))
            result = pair
        _set_in_list(results, index, result)
        start = int(ends[index])


def to_tuples(batch: Batch, names: NDArray[np.object_]) -> list[Any]:
    """Each result as `(names, support)`, or for a clique as just the tuple of names."""
    results = [None] * len(batch.ends)
    _fill(id(results), names.ctypes.data, *batch)
    return results


@primitive(types.int64)
def _new_frozenset(builder: Any) -> Any:
    return builder.ptrtoint(call_llvm(builder, "PyFrozenSet_New", _OBJECT, _OBJECT(None)), I64)


@primitive(types.int64)
def _add_to_set(builder: Any, container: Any, item: Any) -> Any:
    """Not 0 if it failed. It is allowed on a frozenset that nobody else has seen."""
    container, item = builder.inttoptr(container, _OBJECT), builder.inttoptr(item, _OBJECT)
    return builder.sext(call_llvm(builder, "PySet_Add", I32, container, item), I64)


@primitive(types.none)
def _untrack(builder: Any, address: Any) -> None:
    call_llvm(builder, "PyObject_GC_UnTrack", ir.VoidType(), builder.inttoptr(address, _OBJECT))


@entry(gil=True)
def _fill_with_sets(results: int, names: int, items: Any, ends: Any, acyclic: bool) -> None:
    start = 0
    for index in range(len(ends)):
        result = _checked(_new_frozenset())
        if acyclic:
            _untrack(result)
        for cell in range(start, ends[index]):
            if _add_to_set(result, as_int64s(names)[items[cell]]):
                raise MemoryError
        _set_in_list(results, index, result)
        start = int(ends[index])


def to_frozensets(batch: Batch, names: NDArray[np.object_], acyclic: bool) -> list[Any]:
    """Each result's names as a frozenset.

    If the names are `acyclic`, as strings and numbers are, the sets are hidden from the garbage
    collector, whose walks over them would take longer than making them.
    """
    results = [None] * len(batch.ends)
    _fill_with_sets(id(results), names.ctypes.data, batch.items, batch.ends, acyclic)
    return results
