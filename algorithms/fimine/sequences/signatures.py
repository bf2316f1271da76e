"""A quick proof that no item can be inserted into a pattern in all of its sequences.

Such an item must be in every one of them, and twice if the pattern has it too. Items are hashed to
256 buckets. The *signature* of a sequence is one vector, with a bit for each bucket that it hits at
least once, and then a bit for each that it hits at least twice.
"""

import numpy as np
from numpy.typing import NDArray

from fimine.native.jit import entry, inlined
from fimine.native.pointers import Int32s, Int64s
from fimine.native.vectors import LANES64, load, splat64, store, to_bits

_TWICE = LANES64 // 2  # the first word of the second half


@inlined
def _bucket(item: int) -> tuple[int, int]:
    """The word of an item's bucket in the first half, and its bit."""
    return (item >> 6) & (_TWICE - 1), 1 << (item & 63)


def make_signatures(items: NDArray[np.int32], starts: NDArray[np.int32]) -> NDArray[np.int64]:
    """The signature of each sequence of a `Problem`."""
    signatures = np.zeros(LANES64 * (len(starts) - 1), np.int64)
    _fill(items, starts, signatures)
    return signatures


@entry()
def _fill(
    items: NDArray[np.int32], starts: NDArray[np.int32], signatures: NDArray[np.int64]
) -> None:
    for row in range(len(starts) - 1):
        for position in range(starts[row], starts[row + 1] - 1):
            word, bit = _bucket(int(items[position]))
            once = LANES64 * row + word
            signatures[once + _TWICE] |= signatures[once] & bit
            signatures[once] |= bit


@inlined
def may_share_an_item(
    signatures: Int64s,
    elements: Int32s,
    length: int,
    occurrences: Int32s,
    support: int,
    rows: Int32s,
    spare: Int64s,
) -> bool:
    """False if the sequences of a pattern's first `support` occurrences share no further item."""
    store(spare, 0, splat64(0))
    for index in range(length):
        word, bit = _bucket(elements[index] >> 1)
        spare[word] |= bit
    for word in range(_TWICE):
        spare[word + _TWICE], spare[word] = spare[word], ~spare[word]
    shared = load(spare, 0)
    for index in range(support):
        shared &= load(signatures, LANES64 * rows[occurrences[index]])
        if not to_bits(shared != 0):
            return False
    return True
