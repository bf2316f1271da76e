"""Functions of the interpreter's C API, for entries that hold the GIL. An object is its address."""

from typing import Any

from llvmlite import ir
from numba.core import types

from fimine.native.jit import call_llvm, inlined, primitive
from fimine.native.pointers import I8, I32, I64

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


# Both setters take over the caller's reference to the item.
new_tuple, new_int = _constructor("PyTuple_New"), _constructor("PyLong_FromLongLong")
set_in_tuple, set_in_list = _setter("PyTuple_SetItem"), _setter("PyList_SetItem")


@primitive(types.int64)
def retain(builder: Any, address: Any) -> Any:
    call_llvm(builder, "Py_IncRef", ir.VoidType(), builder.inttoptr(address, _OBJECT))
    return address


@inlined
def checked(address: int) -> int:
    if address == 0:
        raise MemoryError
    return address


@primitive(types.int64)
def new_frozenset(builder: Any) -> Any:
    return builder.ptrtoint(call_llvm(builder, "PyFrozenSet_New", _OBJECT, _OBJECT(None)), I64)


@primitive(types.int64)
def add_to_set(builder: Any, container: Any, item: Any) -> Any:
    """Return 0 on success. Python allows this on a frozenset that no other code has seen yet."""
    container, item = builder.inttoptr(container, _OBJECT), builder.inttoptr(item, _OBJECT)
    return builder.sext(call_llvm(builder, "PySet_Add", I32, container, item), I64)


@primitive(types.none)
def untrack(builder: Any, address: Any) -> None:
    call_llvm(builder, "PyObject_GC_UnTrack", ir.VoidType(), builder.inttoptr(address, _OBJECT))
