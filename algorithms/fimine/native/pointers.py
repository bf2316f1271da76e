"""Raw pointers to integers, without bounds checks, negative indices or reference counts.

`p[i]` is read as a signed 64-bit integer whatever the element's width, so kernels never mix integer
types. As in C, `p + n` points `n` elements further, and `q - p` is the number of elements between
two pointers. Write `Int32s`, `Int64s` or `Bytes` in annotations.
"""

import operator
from typing import TYPE_CHECKING, Any, Self

from llvmlite import ir
from numba.core import types
from numba.extending import models, register_model
from numpy.typing import NDArray

from fimine.native.jit import call_llvm, define, primitive

I8, I32, I64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)


class PointerType(types.Type):
    def __init__(self, bits: int) -> None:
        self.bits = bits
        super().__init__(f"Pointer{bits}")


@register_model(PointerType)
class _PointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, pointer: PointerType) -> None:
        super().__init__(manager, pointer, ir.IntType(pointer.bits).as_pointer())


class Pointer:
    """Describes to the type checker what a pointer can do in a kernel. It has no instances."""

    numba_type: PointerType

    if TYPE_CHECKING:

        def __getitem__(self, index: int) -> int: ...
        def __setitem__(self, index: int, value: int) -> None: ...
        def __add__(self, count: int) -> Self: ...
        def __sub__(self, start: Self) -> int: ...

        # Python code sets a struct's pointer field to an array, and reads that array back.
        def __get__(self, struct: object, owner: object) -> Self: ...
        def __set__(self, struct: object, value: Self | NDArray[Any]) -> None: ...
        def __array__(self) -> NDArray[Any]: ...


class Bytes(Pointer):
    numba_type = PointerType(8)


class Int32s(Pointer):
    numba_type = PointerType(32)


class Int64s(Pointer):
    numba_type = PointerType(64)


def widen(builder: Any, value: Any) -> Any:
    """Extend an integer to 64 bits. Bytes are unsigned, and all wider integers are signed."""
    return (builder.zext if value.type.width <= 8 else builder.sext)(value, I64)


def narrow(builder: Any, value: Any, element: Any) -> Any:
    """Convert an integer to the LLVM type `element`, dropping the high bits that do not fit."""
    return builder.trunc(widen(builder, value), element)


def _advance(builder: Any, pointer: Any, count: Any) -> Any:
    return builder.gep(pointer, [count])


def _get(builder: Any, pointer: Any, index: Any) -> Any:
    return widen(builder, builder.load(_advance(builder, pointer, index), align=1))


def _set(builder: Any, pointer: Any, index: Any, value: Any) -> None:
    element = narrow(builder, value, pointer.type.pointee)
    builder.store(element, _advance(builder, pointer, index), align=1)


def _distance(builder: Any, end: Any, start: Any) -> Any:
    size = builder.sub(builder.ptrtoint(end, I64), builder.ptrtoint(start, I64))
    return builder.ashr(size, I64((end.type.pointee.width // 8).bit_length() - 1))


define(operator.sub, (PointerType, PointerType), types.int64, _distance)
define(operator.getitem, (PointerType, types.Integer), types.int64, _get)
define(operator.setitem, (PointerType, types.Integer, types.Integer), types.none, _set)
define(operator.setitem, (PointerType, types.Integer, types.Boolean), types.none, _set)
for _add in (operator.add, operator.iadd):
    define(_add, (PointerType, types.Integer), lambda pointer, count: pointer, _advance)


def _cast(builder: Any, value: Any, element: Any) -> Any:
    convert = builder.inttoptr if value.type == I64 else builder.bitcast
    return convert(value, element.as_pointer())


@primitive(Bytes.numba_type)
def as_bytes(builder: Any, address: Any) -> Any:
    """View a pointer, a struct or an address as `Bytes`."""
    return _cast(builder, address, I8)


@primitive(Int32s.numba_type)
def as_int32s(builder: Any, address: Any) -> Any:
    """View a pointer, a struct or an address as `Int32s`. It need not be aligned."""
    return _cast(builder, address, I32)


@primitive(Int64s.numba_type)
def as_int64s(builder: Any, address: Any) -> Any:
    """View a pointer, a struct or an address as `Int64s`. It need not be aligned."""
    return _cast(builder, address, I64)


@primitive(types.int64)
def address_of(builder: Any, pointer: Any) -> Any:
    """The address of a pointer's target or of a struct. It is 0 for a field that was never set."""
    return builder.ptrtoint(pointer, I64)


def _bytes_in(builder: Any, pointer: Any, count: Any) -> Any:
    return builder.mul(count, I64(pointer.type.pointee.width // 8))


@primitive(types.none)
def copy(builder: Any, target: Any, source: Any, count: Any) -> None:
    """Copy `count` elements. The ranges may overlap."""
    size = _bytes_in(builder, target, count)
    ends = [_cast(builder, pointer, I8) for pointer in (target, source)]
    call_llvm(builder, "llvm.memmove.p0.p0.i64", ir.VoidType(), *ends, size, ir.IntType(1)(0))


@primitive(types.none)
def clear(builder: Any, target: Any, count: Any) -> None:
    """Set `count` elements to zero."""
    size, start = _bytes_in(builder, target, count), _cast(builder, target, I8)
    call_llvm(builder, "llvm.memset.p0.i64", ir.VoidType(), start, I8(0), size, ir.IntType(1)(0))


@primitive(types.none)
def prefetch(builder: Any, pointer: Any) -> None:
    """Start to bring what `pointer` points at into the cache. Any address is safe."""
    start = _cast(builder, pointer, I8)
    call_llvm(builder, "llvm.prefetch.p0", ir.VoidType(), start, I32(0), I32(3), I32(1))
