"""Operations on the bits of a word, for using it as a set or as a hash.

A word is a signed 64-bit integer, so `>>` copies its sign bit. Use `shift_down` to shift in zeros.
"""

from typing import Any

from fimine.native.jit import inlined, llvm, primitive


@primitive(lambda word: word)
def popcount(builder: Any, word: Any) -> Any:
    """The number of set bits of a word, or of each lane of a vector."""
    return llvm.call(builder, f"llvm.ctpop.{llvm.suffix(word)}", word.type, word)


@primitive(int)
def lowest_bit(builder: Any, word: Any) -> Any:
    """The position of the lowest set bit; 64 if there is none."""
    return llvm.call(builder, "llvm.cttz.i64", llvm.I64, word, llvm.I1(0))


@primitive(int)
def bit_length(builder: Any, word: Any) -> Any:
    """One more than the position of the highest set bit; 0 if there is none."""
    return builder.sub(
        llvm.I64(64), llvm.call(builder, "llvm.ctlz.i64", llvm.I64, word, llvm.I1(0))
    )


@primitive(int)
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
