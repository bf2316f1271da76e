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

from fimine.native.alignment import CACHE_LINE
from fimine.native.jit import primitive
from fimine.native.pointers import as_int64s
from fimine.native.value_types import StructBase


class Struct(StructBase):
    """The base class of structs. A subclass declares its fields as annotations."""

    n_words: ClassVar[int]

    def __init_subclass__(cls) -> None:
        cls._field_types = {}
        for slot, (name, annotation) in enumerate(inspect.get_annotations(cls).items()):
            field_type = {bool: int, cls.__name__: cls}.get(annotation, annotation)
            cls._field_types[name] = field_type
            setattr(cls, name, _Field(slot, field_type))
        cls.n_words = len(cls._field_types)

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
        if self._type is int:
            return struct._words.item(self._slot)
        return struct._targets[self._slot]

    def __set__(self, struct: Struct, value: Any) -> None:
        if self._type is int:
            struct._words[self._slot] = value
            return
        if isinstance(value, Struct):
            address = value._address
        elif value.flags.c_contiguous and 8 * value.itemsize == self._type.bits:
            address = value.ctypes.data
        else:
            raise TypeError(
                f"a {self._type.__name__} field needs a contiguous array, not {value!r}"
            )
        struct._words[self._slot], struct._targets[self._slot] = address, value


@primitive(lambda address, prototype: prototype)
def struct_at(builder: Any, address: Any, prototype: Any) -> Any:
    """View the memory at an address or a pointer as a struct of the same class as `prototype`."""
    return as_int64s(builder, address)
