"""Splitting text into tokens, and giving each distinct token an id.

A token is a run of bytes whose values are above that of the space. The kernels read beyond the end
of the text, so it must be followed by spare bytes, as the chunks from `read_chunks` are.
"""

import ctypes

import numpy as np
from numpy.typing import NDArray

from fimine.data.names import Names, StringTable
from fimine.errors import InputError
from fimine.native.arena import Arena, alloc64, alloc_bytes
from fimine.native.bits import fibonacci_hash, low_bits, lowest_bit, mix, shift_down
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import (
    Bytes,
    Int32s,
    Int64s,
    address_of,
    as_int32s,
    as_int64s,
    clear,
    copy,
    prefetch,
)
from fimine.native.structs import Struct
from fimine.native.vectors import append, lanes32, load, to_bits, to_mask

SPACE, _CR, _LF = b" \r\n"
_EACH_BYTE = 0x0101010101010101
_TOP_BITS = -0x7F7F7F7F7F7F7F80  # the top bit of each byte
_INITIAL_BITS = 14  # The hash table starts with 2**14 slots.
_CACHED_BITS = 16  # A table of fewer than 2**16 slots fits in the processor's cache.


@kernel
def find_marks(text: Bytes, length: int, marks: Int32s) -> int:
    """Store in `marks` the positions at which tokens start and lines end, in order.

    Return their number, or -1 if the text contains a NUL byte. A caller tells the two sorts of mark
    apart by the byte there, which is below the space only at a line's end. `marks` needs room for
    `length + 16` values.
    """
    count, after_gap, nuls = 0, 1, 0
    for start in range(0, length, 64):
        block, inside = load(text, start), low_bits(length - start)
        gaps = to_bits(block <= SPACE)
        ends = to_bits((block == _LF) | ((block == _CR) & (load(text, start + 1) != _LF)))
        found = (~gaps & (gaps << 1 | after_gap) | ends) & inside
        after_gap = shift_down(gaps, 63)
        nuls |= to_bits(block == 0) & inside
        for part in range(0, 64, 16):
            positions = lanes32() + (start + part)
            count = append(marks, count, positions, to_mask(found >> part, positions))
    return -1 if nuls else count


def not_text() -> InputError:
    """The error for a file that contains a NUL byte or invalid UTF-8."""
    return InputError(
        "this is not UTF-8 text; if it is text in another encoding, save it again as UTF-8"
    )


@inlined
def _gaps_in(word: int) -> int:
    """Return a word whose lowest set bit is the top bit of the first byte outside a token.

    It is 0 if all eight bytes of `word` belong to a token.
    """
    return (word - (SPACE + 1) * _EACH_BYTE) & ~word & _TOP_BITS


@inlined
def token_length(token: Bytes) -> int:
    length = 0
    while not _gaps_in(as_int64s(token + length)[0]):
        length += 8
    return length + (lowest_bit(_gaps_in(as_int64s(token + length)[0])) >> 3)


class Vocabulary(Struct):
    """A hash table of the distinct tokens seen so far, with ids in order of first appearance.

    Collisions are resolved by linear probing. A slot has a 64-bit key and an entry of two 32-bit
    words (see `look_up`). The key of a token shorter than 8 bytes is the token itself. The key of a
    longer one is a negative hash of it, so its text must be compared too.
    """

    arena: Arena
    slots: Int64s
    shift: int  # The table has 2**(64 - shift) slots.
    size: int
    capacity: int  # the size at which the table grows
    text: Bytes  # all names, each followed by a space
    text_capacity: int
    starts: Int64s  # where each name starts in `text`
    # Python reads `text` and `starts` through these addresses.
    text_address: int
    starts_address: int

    def __init__(self) -> None:
        super().__init__(arena=Arena())

    def adopt(self, other: "Vocabulary") -> NDArray[np.int32]:
        """Add the tokens of another vocabulary, and return the id that each has in this one."""
        ids = np.empty(other.size, np.int32)
        _merge(self, other, ids)
        return ids

    def names(self) -> Names:
        if not self.size:
            return Names([])
        starts = np.frombuffer(ctypes.string_at(self.starts_address, 8 * self.size + 8), np.int64)
        text = ctypes.string_at(self.text_address, int(starts[-1]))
        try:
            text.decode()
        except UnicodeDecodeError:
            raise not_text() from None
        return Names(StringTable(text, starts.copy()))


@inlined
def _slot_for(slots: Int64s, shift: int, key: int) -> Int64s:
    return slots + 2 * shift_down(fibonacci_hash(key), shift)


@inlined
def _next_slot(vocabulary: Vocabulary, slot: Int64s) -> Int64s:
    return vocabulary.slots + ((slot - vocabulary.slots + 2) & low_bits(65 - vocabulary.shift))


@kernel
def _resize(vocabulary: Vocabulary, bits: int) -> None:
    """Move the entries to a new table of 2**bits slots."""
    old_slots, n_old = vocabulary.slots, 1 << (64 - vocabulary.shift) if vocabulary.size else 0
    vocabulary.slots, vocabulary.shift = alloc64(vocabulary.arena, 2 << bits), 64 - bits
    clear(vocabulary.slots, 2 << bits)
    for old in range(0, 2 * n_old, 2):
        if old_slots[old]:
            slot = _slot_for(vocabulary.slots, vocabulary.shift, old_slots[old])
            while slot[0]:
                slot = _next_slot(vocabulary, slot)
            slot[0], slot[1] = old_slots[old], old_slots[old + 1]
    # A small table is filled to a quarter, which keeps collisions rare. A large one is filled to a
    # half, because cache misses then cost more than collisions.
    vocabulary.capacity = 1 << (bits - 2 if bits < _CACHED_BITS else bits - 1)
    starts = alloc64(vocabulary.arena, vocabulary.capacity + 1)
    starts[0] = 0
    copy(starts + 1, vocabulary.starts + 1, vocabulary.size)
    vocabulary.starts, vocabulary.starts_address = starts, address_of(starts)


@kernel
def prepare(vocabulary: Vocabulary) -> None:
    """Allocate the table if there is none yet. Call this before the first `look_up`."""
    if vocabulary.shift == 0:
        _resize(vocabulary, _INITIAL_BITS)


@kernel
def _add_name(vocabulary: Vocabulary, token: Bytes, length: int) -> None:
    used = vocabulary.starts[vocabulary.size]
    if used + length + 1 > vocabulary.text_capacity:
        vocabulary.text_capacity = 2 * (used + length) + 4096
        text = alloc_bytes(vocabulary.arena, vocabulary.text_capacity)
        copy(text, vocabulary.text, used)
        vocabulary.text, vocabulary.text_address = text, address_of(text)
    copy(vocabulary.text + used, token, length)
    vocabulary.text[used + length] = SPACE
    vocabulary.size += 1
    vocabulary.starts[vocabulary.size] = used + length + 1


@kernel
def _has_name(vocabulary: Vocabulary, item: int, token: Bytes, length: int) -> bool:
    """Whether the name of `item` is equal to the token."""
    name = vocabulary.text + vocabulary.starts[item]
    if vocabulary.starts[item + 1] - vocabulary.starts[item] != length + 1:
        return False
    difference = 0
    for offset in range(0, length, 8):
        word = as_int64s(name + offset)[0] ^ as_int64s(token + offset)[0]
        difference |= word & low_bits(8 * (length - offset))
    return difference == 0


@inlined
def key_of(token: Bytes, length: int) -> int:
    """The key of a token of a given length, which may contain any byte but NUL."""
    key = as_int64s(token)[0] & low_bits(8 * length)
    if length >= 8:
        for offset in range(8, length, 8):
            key = mix(key) ^ (as_int64s(token + offset)[0] & low_bits(8 * (length - offset)))
        key = mix(key) | (-1 << 63)
    return key


@inlined
def prefetch_slot(vocabulary: Vocabulary, key: int) -> None:
    prefetch(_slot_for(vocabulary.slots, vocabulary.shift, key))


@inlined
def prefetch_name(vocabulary: Vocabulary, key: int) -> None:
    """Fetch the name that a long token will be compared with. Its slot should be fetched first."""
    if key < 0:
        item = as_int32s(_slot_for(vocabulary.slots, vocabulary.shift, key) + 1)[0]
        prefetch(vocabulary.text + vocabulary.starts[item])


@inlined
def id_of(vocabulary: Vocabulary, token: Bytes, length: int, key: int) -> int:
    """Return the id of the token that has this key, and add the token first if it is new."""
    slot = _slot_for(vocabulary.slots, vocabulary.shift, key)
    if slot[0] == key and key > 0:
        return as_int32s(slot + 1)[0]
    return _find_or_add(vocabulary, token, length, key)[0]


@kernel
def _find_or_add(vocabulary: Vocabulary, token: Bytes, length: int, key: int) -> Int32s:
    if vocabulary.size == vocabulary.capacity:
        _resize(vocabulary, 65 - vocabulary.shift)
    slot = _slot_for(vocabulary.slots, vocabulary.shift, key)
    while slot[0]:
        if slot[0] == key and (
            key > 0 or _has_name(vocabulary, as_int32s(slot + 1)[0], token, length)
        ):
            return as_int32s(slot + 1)
        slot = _next_slot(vocabulary, slot)
    slot[0], slot[1] = key, vocabulary.size
    _add_name(vocabulary, token, length)
    return as_int32s(slot + 1)


@kernel
def find_or_add(vocabulary: Vocabulary, token: Bytes, length: int) -> Int32s:
    """Like `look_up`, but for a token of a given length."""
    return _find_or_add(vocabulary, token, length, key_of(token, length))


@inlined
def look_up(vocabulary: Vocabulary, token: Bytes) -> Int32s:
    """Return the entry of a token, and add the token first if it is new.

    `entry[0]` is the token's id. `entry[1]` starts as 0, and the caller may store anything in it.
    """
    word = as_int64s(token)[0]
    gaps = _gaps_in(word)
    key = word & shift_down(gaps ^ (gaps - 1), 8)
    slot = _slot_for(vocabulary.slots, vocabulary.shift, key)
    if slot[0] == key and gaps:
        return as_int32s(slot + 1)
    return find_or_add(vocabulary, token, token_length(token))


@entry()
def _merge(vocabulary: Vocabulary, other: Vocabulary, ids: NDArray[np.int32]) -> None:
    prepare(vocabulary)
    for item in range(other.size):
        start, end = other.starts[item], other.starts[item + 1]
        ids[item] = find_or_add(vocabulary, other.text + start, end - start - 1)[0]
