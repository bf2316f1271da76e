"""Vectors of 64 bytes, in LLVM's portable types, so that one source serves AVX-512, AVX2 and NEON.

`load` returns 64 lanes from `Bytes`, 16 from `Int32s` and 8 from `Int64s`. Arithmetic and bit
operators work lane by lane, and take a vector or an integer on the right. `>>` shifts in zeros. A
comparison is unsigned for bytes and signed otherwise. It returns a mask, which supports `&`, `|`,
`^` and `~`.

A load or a store always moves a complete vector, so leave `VECTOR_BYTES` spare bytes after the end
of an array.
"""

import operator
from functools import partial
from typing import Any

from fimine.native.bits import popcount
from fimine.native.jit import define, llvm, primitive
from fimine.native.value_types import VectorType

Vector = Any  # for annotations

VECTOR_BYTES = 64
LANES32 = VECTOR_BYTES // 4  # the lanes in a vector of 32-bit integers
LANES64 = VECTOR_BYTES // 8  # the lanes in a vector of 64-bit integers


def _broadcast(builder: Any, value: Any, vector_type: Any) -> Any:
    """Repeat an integer in every lane. A value that is already a vector is returned as it is."""
    if value.type == vector_type:
        return value
    first = builder.insert_element(
        vector_type(None), llvm.narrow(builder, value, vector_type.element), llvm.I32(0)
    )
    return builder.shuffle_vector(first, first, llvm.constant_vector([0] * vector_type.count))


def _operate(instruction: str, builder: Any, left: Any, right: Any) -> Any:
    return getattr(builder, instruction)(left, _broadcast(builder, right, left.type))


def _compare(relation: str, builder: Any, left: Any, right: Any) -> Any:
    compare = builder.icmp_unsigned if left.type.element == llvm.I8 else builder.icmp_signed
    return compare(relation, left, _broadcast(builder, right, left.type))


def _same_type(vector: VectorType, *others: Any) -> VectorType:
    return vector


def _mask_of(vector: VectorType, *others: Any) -> VectorType:
    return VectorType(1, vector.lanes)


def _define_operators() -> None:
    arithmetic = {"add": "add", "sub": "sub", "mul": "mul", "and": "and_", "or": "or_"}
    arithmetic |= {"xor": "xor", "lshift": "shl", "rshift": "lshr"}
    relations = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
    for right in (VectorType, int):
        for name, instruction in arithmetic.items():
            for key in (getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__")):
                define(key, (VectorType, right), _same_type, partial(_operate, instruction))
        for name, relation in relations.items():
            key = getattr(operator, name)
            define(key, (VectorType, right), _mask_of, partial(_compare, relation))
    define(operator.invert, (VectorType,), _same_type, lambda builder, vector: builder.not_(vector))


_define_operators()


def _lanes_at(builder: Any, pointer: Any, index: Any, lanes: int) -> Any:
    vector_type = llvm.VectorType(pointer.type.pointee, lanes)
    return builder.bitcast(builder.gep(pointer, [index]), vector_type.as_pointer())


@primitive(lambda pointer, index: VectorType(pointer.bits, 8 * VECTOR_BYTES // pointer.bits))
def load(builder: Any, pointer: Any, index: Any) -> Any:
    """The vector that starts at `pointer[index]`."""
    lanes = 8 * VECTOR_BYTES // pointer.type.pointee.width
    return builder.load(_lanes_at(builder, pointer, index, lanes), align=1)


@primitive(VectorType(32, LANES32))
def load_widened(builder: Any, pointer: Any, index: Any) -> Any:
    """The 16 elements of `Int16s` from `pointer[index]`, in lanes of 32 bits."""
    narrow = builder.load(_lanes_at(builder, pointer, index, LANES32), align=1)
    return builder.sext(narrow, llvm.VectorType(llvm.I32, LANES32))


@primitive(None)
def store(builder: Any, pointer: Any, index: Any, vector: Any) -> None:
    """Write a vector at `pointer[index]`. Lanes that are wider than the elements are truncated."""
    target = _lanes_at(builder, pointer, index, vector.type.count)
    if vector.type != target.type.pointee:
        vector = builder.trunc(vector, target.type.pointee)
    builder.store(vector, target, align=1)


def _move(size: int) -> Any:
    def move(builder: Any, target: Any, source: Any) -> None:
        block = builder.load(_lanes_at(builder, source, llvm.I64(0), size), align=1)
        builder.store(block, _lanes_at(builder, target, llvm.I64(0), size), align=1)

    return primitive(None)(move)


# `move16(target, source)` copies 16 bytes between two `Bytes` pointers, and so on.
move16, move32, move64 = _move(16), _move(32), _move(64)


@primitive(VectorType(32, LANES32))
def splat32(builder: Any, value: Any) -> Any:
    """Sixteen lanes of `value`."""
    return _broadcast(builder, value, llvm.VectorType(llvm.I32, 16))


@primitive(VectorType(64, LANES64))
def splat64(builder: Any, value: Any) -> Any:
    """Eight lanes of `value`."""
    return _broadcast(builder, value, llvm.VectorType(llvm.I64, 8))


@primitive(VectorType(32, LANES32))
def lanes32(builder: Any) -> Any:
    """The vector 0, 1, ..., 15."""
    return llvm.constant_vector(range(16))


@primitive(VectorType(64, LANES64))
def lanes64(builder: Any) -> Any:
    """The vector 0, 1, ..., 7."""
    return llvm.constant_vector(range(8), llvm.I64)


@primitive(lambda mask, if_set, otherwise: if_set)
def where(builder: Any, mask: Any, if_set: Any, otherwise: Any) -> Any:
    """Take each lane from `if_set` where `mask` is set, and else from `otherwise`.

    `otherwise` may be an integer.
    """
    return builder.select(mask, if_set, _broadcast(builder, otherwise, if_set.type))


@primitive(int)
def to_bits(builder: Any, mask: Any) -> Any:
    """Convert a mask to a word, with lane 0 in bit 0."""
    return builder.zext(builder.bitcast(mask, llvm.IntType(mask.type.count)), llvm.I64)


@primitive(lambda word, vector: _mask_of(vector))
def to_mask(builder: Any, word: Any, vector: Any) -> Any:
    """The low bits of a word as a mask for vectors like `vector`."""
    lanes = vector.type.count
    bits = builder.trunc(word, llvm.IntType(lanes))
    return builder.bitcast(bits, llvm.VectorType(llvm.I1, lanes))


def _reduction(name: str) -> Any:
    def reduce(builder: Any, vector: Any) -> Any:
        intrinsic = f"llvm.vector.reduce.{name}.{llvm.suffix(vector)}"
        return llvm.widen(builder, llvm.call(builder, intrinsic, vector.type.element, vector))

    return primitive(int)(reduce)


# These return the sum and the maximum of a vector's lanes.
reduce_sum, reduce_max = map(_reduction, ("add", "smax"))


@primitive(_same_type)
def permute(builder: Any, vector: Any, sources: Any) -> Any:
    """The vector whose lane i is `vector[sources[i]]`. LLVM compiles this to a single shuffle."""
    if (
        vector.type.element == llvm.I32
        and llvm.has_feature("avx2")
        and not llvm.has_feature("avx512f")
    ):
        return _permute_by_halves(builder, vector, sources)
    result = vector.type(None)
    for lane in map(llvm.I32, range(vector.type.count)):
        value = builder.extract_element(vector, builder.extract_element(sources, lane))
        result = builder.insert_element(result, value, lane)
    return result


def _permute_by_halves(builder: Any, vector: Any, sources: Any) -> Any:
    """`permute` for AVX2, where LLVM misses the shuffle and moves each lane through memory."""
    if vector.type.count == 8:
        return llvm.call(builder, "llvm.x86.avx2.permd", vector.type, vector, sources)
    halves = llvm.constant_vector(range(8)), llvm.constant_vector(range(8, 16))
    tables = [builder.shuffle_vector(vector, vector, half) for half in halves]
    parts = []
    for part in (builder.shuffle_vector(sources, sources, half) for half in halves):
        low, high = (_permute_by_halves(builder, table, part) for table in tables)
        parts.append(builder.select(_compare("<", builder, part, llvm.I64(8)), low, high))
    return builder.shuffle_vector(*parts, llvm.constant_vector(range(16)))


@primitive(int)
def append(builder: Any, pointer: Any, count: Any, vector: Any, mask: Any) -> Any:
    """Append the lanes in `mask` to the `count` elements at `pointer`, and return the new count.

    This is a compressing store. Lanes must be 32 or 64 bits wide. Up to one vector of memory after
    the new end is overwritten.
    """
    if not llvm.has_feature("avx512f"):
        return _append_by_table(builder, pointer, count, vector, mask)
    # The unused lanes are taken from `vector`. Otherwise the result would have to wait for the last
    # instruction that wrote to its register.
    name = f"llvm.experimental.vector.compress.{llvm.suffix(vector)}"
    compressed = llvm.call(builder, name, vector.type, vector, mask, vector)
    store(builder, pointer, count, compressed)
    return builder.add(count, popcount(builder, to_bits(builder, mask)))


def _append_by_table(builder: Any, pointer: Any, count: Any, vector: Any, mask: Any) -> Any:
    """`append` without a compress instruction: look up a shuffle for each 32-byte half.

    LLVM's own fallback moves each lane through memory, which is several times slower.
    """
    lanes = vector.type.count // 2
    table = _shuffles(builder.module, lanes)
    words = builder.bitcast(vector, llvm.VectorType(llvm.I32, 16))
    bits = to_bits(builder, mask)
    for half in range(2):
        chosen = builder.and_(builder.lshr(bits, llvm.I64(half * lanes)), llvm.I64(2**lanes - 1))
        shuffle = builder.load(builder.gep(table, [llvm.I64(0), chosen]), align=4)
        source = builder.shuffle_vector(
            words, words, llvm.constant_vector(range(8 * half, 8 * half + 8))
        )
        compressed = permute(builder, source, shuffle)
        vector_type = llvm.VectorType(vector.type.element, lanes)
        store(builder, pointer, count, builder.bitcast(compressed, vector_type))
        count = builder.add(count, popcount(builder, chosen))
    return count


def _shuffles(module: Any, lanes: int) -> Any:
    """A table that has, for each mask of `lanes` bits, the shuffle that compresses those lanes.

    A shuffle lists eight 32-bit parts, so a 64-bit lane takes two of them.
    """
    name, parts = f"fimine.shuffles{lanes}", 8 // lanes
    if name not in module.globals:
        rows = []
        for mask in range(2**lanes):
            kept = [part for part in range(8) if mask >> (part // parts) & 1]
            rows.append(llvm.constant_vector(kept + [0] * (8 - len(kept))))
        llvm.constant_table(module, name, rows)
    return module.globals[name]
