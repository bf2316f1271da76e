"""Structs: groups of fields that Python fills and that kernels pass around as one pointer.

    class Search(Struct):
        min_support: int
        counts: Int32s
        parent: "Search"

    search = Search(min_support=3, counts=np.zeros(n, np.int32))

A field is an integer, a pointer or another struct. It takes one 64-bit word, and starts as zero.
Python code sets a pointer field to a contiguous array. The struct keeps that array alive, and
returns it when the field is read.
"""

import inspect
from typing import Any, ClassVar

import numpy as np
from numba.core import types
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.core.typing import templates
from numba.extending import NativeValue, models, register_model, unbox

from fimine.native.alignment import CACHE_LINE
from fimine.native.jit import primitive
from fimine.native.pointers import I64, Pointer, as_int64s

# For each struct's name, this holds the slot and the type of each field.
_FIELDS: dict[str, dict[str, tuple[int, Any]]] = {}


class StructType(types.Type):
    @property
    def fields(self) -> dict[str, tuple[int, Any]]:
        return _FIELDS[self.name]


class Struct:
    """The base class of structs. A subclass declares its fields as annotations."""

    _numba_type_: ClassVar[StructType]
    n_words: ClassVar[int]

    def __init_subclass__(cls) -> None:
        cls._numba_type_ = StructType(f"{cls.__module__}.{cls.__name__}")
        fields = _FIELDS[cls._numba_type_.name] = {}
        for slot, (name, field_type) in enumerate(inspect.get_annotations(cls).items()):
            if field_type in (int, bool):
                fields[name] = slot, types.int64
            elif field_type == cls.__name__:
                fields[name] = slot, cls._numba_type_
            else:
                fields[name] = (
                    slot,
                    field_type.numba_type
                    if issubclass(field_type, Pointer)
                    else field_type._numba_type_,
                )
            setattr(cls, name, _Field(slot, fields[name][1]))
        cls.n_words = len(fields)

    def __init__(self, **fields: Any) -> None:
        # The spare words keep the structs of two threads from sharing a cache line.
        self._words = np.zeros(self.n_words + CACHE_LINE // 8, np.int64)
        self._address = self._words.ctypes.data
        self._targets: dict[int, Any] = {}
        for name, value in fields.items():
            getattr(type(self), name).__set__(self, value)


class _Field:
    """The descriptor through which Python code reads and writes a field."""

    def __init__(self, slot: int, field_type: Any) -> None:
        self._slot, self._type = slot, field_type

    def __get__(self, struct: Struct | None, owner: type) -> Any:
        if struct is None:
            return self
        if self._type is types.int64:
            return struct._words.item(self._slot)
        return struct._targets[self._slot]

    def __set__(self, struct: Struct, value: Any) -> None:
        if self._type is types.int64:
            struct._words[self._slot] = value
            return
        if isinstance(value, Struct):
            address = value._address
        elif value.flags.c_contiguous and 8 * value.itemsize == self._type.bits:
            address = value.ctypes.data
        else:
            raise TypeError(f"a {self._type} field needs a contiguous array, not {value!r}")
        struct._words[self._slot], struct._targets[self._slot] = address, value


@register_model(StructType)
class _StructModel(models.PrimitiveModel):
    def __init__(self, manager: Any, struct: StructType) -> None:
        super().__init__(manager, struct, I64.as_pointer())


@unbox(StructType)
def _unbox(struct: StructType, instance: Any, boxer: Any) -> Any:
    address = boxer.pyapi.object_getattr_string(instance, "_address")
    pointer = boxer.builder.bitcast(boxer.pyapi.long_as_voidptr(address), I64.as_pointer())
    boxer.pyapi.decref(address)
    return NativeValue(pointer)


@templates.infer_getattr
class _Attributes(templates.AttributeTemplate):
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        return struct.fields[name][1] if name in struct.fields else None


def _locate(context: Any, builder: Any, struct: StructType, base: Any, name: str) -> Any:
    slot, field_type = struct.fields[name]
    field = builder.gep(base, [I64(slot)], inbounds=True)
    return builder.bitcast(field, context.get_value_type(field_type).as_pointer())


@lower_getattr_generic(StructType)
def _get(context: Any, builder: Any, struct: StructType, base: Any, name: str) -> Any:
    return builder.load(_locate(context, builder, struct, base, name))


@lower_setattr_generic(StructType)
def _set(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    (struct, given), (base, value) = signature.args, values
    value = context.cast(builder, value, given, struct.fields[name][1])
    builder.store(value, _locate(context, builder, struct, base, name))


@primitive(lambda address, prototype: prototype)
def struct_at(builder: Any, address: Any, prototype: Any) -> Any:
    """View the memory at an address or a pointer as a struct of the same class as `prototype`."""
    return as_int64s(builder, address)
