"""Sets of small numbers as bits, in several words."""

from fimine.native.bits import popcount, shift_down
from fimine.native.extract import extract_bits
from fimine.native.jit import inlined
from fimine.native.pointers import Int64s


@inlined
def words_for(n_bits: int) -> int:
    return max((n_bits + 63) >> 6, 1)


@inlined
def count_bits(bits: Int64s, words: int) -> int:
    count = 0
    for word in range(words):
        count += popcount(bits[word])
    return count


@inlined
def compress_word(bits: Int64s, stride: int, mask: Int64s, words: int) -> int:
    """Renumber a set so that the members of `mask`, at most 64, become 0, 1, 2 and so on.

    The words of the set are `stride` apart. Its other members are dropped.
    """
    compressed = used = 0
    for word in range(words):
        compressed |= extract_bits(bits[word * stride], mask[word]) << (used & 63)
        used += popcount(mask[word])
    return compressed


@inlined
def compress_words(
    bits: Int64s, stride: int, mask: Int64s, words: int, target: Int64s, target_stride: int
) -> None:
    """As `compress_word`, for a mask of any size but 0. `target` may be `bits`."""
    compressed = used = done = 0
    for word in range(words):
        part, size = extract_bits(bits[word * stride], mask[word]), popcount(mask[word])
        compressed |= part << used
        if used + size >= 64:
            target[done * target_stride] = compressed
            compressed, done = shift_down(shift_down(part, 1), 63 - used), done + 1
        used = (used + size) & 63
    if used:
        target[done * target_stride] = compressed
