"""Functions of the interpreter's C API, for entries that hold the GIL. An object is its address."""

from typing import Any

from fimine.native.jit import inlined, llvm, primitive


def _constructor(name: str) -> Any:
    def make(builder: Any, argument: Any) -> Any:
        return builder.ptrtoint(llvm.call(builder, name, llvm.BYTE_POINTER, argument), llvm.I64)

    return primitive(int)(make)


def _setter(name: str) -> Any:
    def set_item(builder: Any, container: Any, index: Any, item: Any) -> None:
        container, item = (
            builder.inttoptr(container, llvm.BYTE_POINTER),
            builder.inttoptr(item, llvm.BYTE_POINTER),
        )
        llvm.call(builder, name, llvm.I32, container, index, item)

    return primitive(None)(set_item)


# Both setters take over the caller's reference to the item.
new_tuple, new_int = _constructor("PyTuple_New"), _constructor("PyLong_FromLongLong")
set_in_tuple, set_in_list = _setter("PyTuple_SetItem"), _setter("PyList_SetItem")


@primitive(int)
def retain(builder: Any, address: Any) -> Any:
    llvm.call(builder, "Py_IncRef", llvm.VOID, builder.inttoptr(address, llvm.BYTE_POINTER))
    return address


@inlined
def checked(address: int) -> int:
    if address == 0:
        raise MemoryError
    return address


@primitive(int)
def new_frozenset(builder: Any) -> Any:
    return builder.ptrtoint(
        llvm.call(builder, "PyFrozenSet_New", llvm.BYTE_POINTER, llvm.BYTE_POINTER(None)), llvm.I64
    )


@primitive(int)
def add_to_set(builder: Any, container: Any, item: Any) -> Any:
    """Return 0 on success. Python allows this on a frozenset that no other code has seen yet."""
    container, item = (
        builder.inttoptr(container, llvm.BYTE_POINTER),
        builder.inttoptr(item, llvm.BYTE_POINTER),
    )
    return builder.sext(llvm.call(builder, "PySet_Add", llvm.I32, container, item), llvm.I64)


@primitive(None)
def untrack(builder: Any, address: Any) -> None:
    llvm.call(
        builder, "PyObject_GC_UnTrack", llvm.VOID, builder.inttoptr(address, llvm.BYTE_POINTER)
    )
