"""Raw pointers to integers, without bounds checks, negative indices or reference counts.

`p[i]` is read as a signed 64-bit integer whatever the element's width, so kernels never mix integer
types. As in C, `p + n` points `n` elements further, and `q - p` is the number of elements between
two pointers. Write `Int32s`, `Int64s` or `Bytes` in annotations.
"""

import operator
from typing import Any

from fimine.native.jit import define, llvm, primitive
from fimine.native.value_types import Pointer


class Bytes(Pointer):
    bits = 8


class Int16s(Pointer):
    bits = 16


class Int32s(Pointer):
    bits = 32


class Int64s(Pointer):
    bits = 64


def _advance(builder: Any, pointer: Any, count: Any) -> Any:
    return builder.gep(pointer, [count])


def _get(builder: Any, pointer: Any, index: Any) -> Any:
    return llvm.widen(builder, builder.load(_advance(builder, pointer, index), align=1))


def _set(builder: Any, pointer: Any, index: Any, value: Any) -> None:
    element = llvm.narrow(builder, value, pointer.type.pointee)
    builder.store(element, _advance(builder, pointer, index), align=1)


def _distance(builder: Any, end: Any, start: Any) -> Any:
    size = builder.sub(builder.ptrtoint(end, llvm.I64), builder.ptrtoint(start, llvm.I64))
    return builder.ashr(size, llvm.I64((end.type.pointee.width // 8).bit_length() - 1))


define(operator.sub, (Pointer, Pointer), int, _distance)
define(operator.getitem, (Pointer, int), int, _get)
define(operator.setitem, (Pointer, int, int), None, _set)
define(operator.setitem, (Pointer, int, bool), None, _set)
for _add in (operator.add, operator.iadd):
    define(_add, (Pointer, int), lambda pointer, count: pointer, _advance)


def _cast(builder: Any, value: Any, element: Any) -> Any:
    convert = builder.inttoptr if value.type == llvm.I64 else builder.bitcast
    return convert(value, element.as_pointer())


@primitive(Bytes)
def as_bytes(builder: Any, address: Any) -> Any:
    """View a pointer, a struct or an address as `Bytes`."""
    return _cast(builder, address, llvm.I8)


@primitive(Int16s)
def as_int16s(builder: Any, address: Any) -> Any:
    """View a pointer, a struct or an address as `Int16s`. It need not be aligned."""
    return _cast(builder, address, llvm.IntType(16))


@primitive(Int32s)
def as_int32s(builder: Any, address: Any) -> Any:
    """View a pointer, a struct or an address as `Int32s`. It need not be aligned."""
    return _cast(builder, address, llvm.I32)


@primitive(Int64s)
def as_int64s(builder: Any, address: Any) -> Any:
    """View a pointer, a struct or an address as `Int64s`. It need not be aligned."""
    return _cast(builder, address, llvm.I64)


@primitive(int)
def address_of(builder: Any, pointer: Any) -> Any:
    """The address of a pointer's target or of a struct. It is 0 for a field that was never set."""
    return builder.ptrtoint(pointer, llvm.I64)


def _bytes_in(builder: Any, pointer: Any, count: Any) -> Any:
    return builder.mul(count, llvm.I64(pointer.type.pointee.width // 8))


@primitive(None)
def copy(builder: Any, target: Any, source: Any, count: Any) -> None:
    """Copy `count` elements. The ranges may overlap."""
    size = _bytes_in(builder, target, count)
    ends = [_cast(builder, pointer, llvm.I8) for pointer in (target, source)]
    llvm.call(builder, "llvm.memmove.p0.p0.i64", llvm.VOID, *ends, size, llvm.I1(0))


@primitive(None)
def clear(builder: Any, target: Any, count: Any) -> None:
    """Set `count` elements to zero."""
    size, start = _bytes_in(builder, target, count), _cast(builder, target, llvm.I8)
    llvm.call(builder, "llvm.memset.p0.i64", llvm.VOID, start, llvm.I8(0), size, llvm.I1(0))


@primitive(None)
def prefetch(builder: Any, pointer: Any) -> None:
    """Start to bring what `pointer` points at into the cache. Any address is safe."""
    start = _cast(builder, pointer, llvm.I8)
    llvm.call(builder, "llvm.prefetch.p0", llvm.VOID, start, llvm.I32(0), llvm.I32(3), llvm.I32(1))
