"""Extracting the bits of a word that a mask selects, as the x86 instruction PEXT does."""

from typing import Any

from fimine.native.jit import llvm, primitive


def _has_fast_instruction() -> bool:
    """Whether PEXT is fast here. AMD's processors before Zen 3 run it in slow microcode."""
    name = llvm.processor_name()
    return llvm.has_feature("bmi2") and name not in ("bdver4", "znver1", "znver2")


@primitive(int)
def extract_bits(builder: Any, word: Any, mask: Any) -> Any:
    """The bits of `word` that `mask` selects, moved next to each other at the low end."""
    if _has_fast_instruction():
        return llvm.call(builder, "llvm.x86.bmi.pext.64", llvm.I64, word, mask)
    # Each bit has to move down by the number of gaps in the mask below it. One round handles one
    # binary digit of that distance (Warren, Hacker's Delight, 7-4). LLVM moves the steps that
    # depend only on `mask` out of the caller's loops.
    word, gaps = builder.and_(word, mask), builder.shl(builder.not_(mask), llvm.I64(1))
    distances = [llvm.I64(1 << digit) for digit in range(6)]
    for distance in distances:
        odd = gaps
        for shift in distances:
            odd = builder.xor(odd, builder.shl(odd, shift))
        moving, gaps = builder.and_(odd, mask), builder.and_(gaps, builder.not_(odd))
        mask = builder.or_(builder.xor(mask, moving), builder.lshr(moving, distance))
        moved = builder.and_(word, moving)
        word = builder.or_(builder.xor(word, moved), builder.lshr(moved, distance))
    return word
