"""Operations on the bits of a word, for using it as a set or as a hash.

A word is a signed 64-bit integer, so `>>` copies its sign bit. Use `shift_down` to shift in zeros.
"""

from typing import Any

from llvmlite import ir
from numba.core import types

from fimine.native.jit import call_llvm, inlined, primitive
from fimine.native.pointers import I64


def llvm_suffix(value: Any) -> str:
    """The type of `value` as it is written in the name of an LLVM intrinsic, such as v8i64."""
    llvm_type = value.type
    return (
        f"v{llvm_type.count}{llvm_type.element}"
        if isinstance(llvm_type, ir.VectorType)
        else str(llvm_type)
    )


@primitive(lambda word: word)
def popcount(builder: Any, word: Any) -> Any:
    """The number of set bits of a word, or of each lane of a vector."""
    return call_llvm(builder, f"llvm.ctpop.{llvm_suffix(word)}", word.type, word)


@primitive(types.int64)
def lowest_bit(builder: Any, word: Any) -> Any:
    """The position of the lowest set bit; 64 if there is none."""
    return call_llvm(builder, "llvm.cttz.i64", I64, word, ir.IntType(1)(0))


@primitive(types.int64)
def bit_length(builder: Any, word: Any) -> Any:
    """One more than the position of the highest set bit; 0 if there is none."""
    return builder.sub(I64(64), call_llvm(builder, "llvm.ctlz.i64", I64, word, ir.IntType(1)(0)))


@primitive(types.int64)
def shift_down(builder: Any, word: Any, count: Any) -> Any:
    """Shift right by 0 to 63, filling with zeros."""
    return builder.lshr(word, count)


@primitive(lambda condition, if_true, if_false: if_true)
def choose(builder: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """Select one of two values without a branch, for a condition that cannot be predicted."""
    choice = builder.select(condition, if_true, if_false)
    choice.set_metadata("unpredictable", builder.module.add_metadata([]))
    return choice


@inlined
def low_bits(count: int) -> int:
    """A word with its lowest `count` bits set. A count below 0 sets none, and above 64 all."""
    return choose(count >= 64, -1, (1 << (choose(count < 0, 0, count) & 63)) - 1)


@inlined
def fibonacci_hash(word: int) -> int:
    """A quick hash for tables. Take the index from its high bits, which are mixed best."""
    return word * -0x61C8864680B583EB


@inlined
def mix(word: int) -> int:
    """A bijection of words in which each bit affects all others (SplitMix64's finaliser)."""
    word = (word ^ shift_down(word, 30)) * -0x40A7B892E31B1A47
    word = (word ^ shift_down(word, 27)) * -0x6B2FB644ECCEEE15
    return word ^ shift_down(word, 31)
