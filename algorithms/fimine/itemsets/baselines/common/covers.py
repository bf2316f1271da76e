"""The vertical layout, which stores a *cover* for each frequent extension P ∪ e of an itemset P.

A cover is either Occ(P ∪ e) as a bitset, or the *diffset* Occ(P) − Occ(P ∪ e) as a list of rows. In
both cases the cover of P ∪ x ∪ y can be computed from those of P ∪ x and P ∪ y, without the
database.
"""

from fimine.itemsets.baselines.common.occurrences import ItemCounts
from fimine.itemsets.baselines.common.problem import Problem, last_element
from fimine.native.alignment import round_up
from fimine.native.arena import Arena, alloc32, alloc64
from fimine.native.bits import low_bits, lowest_bit, popcount
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s, Int64s, as_int64s, clear
from fimine.native.structs import Struct, struct_at
from fimine.native.vectors import VECTOR_BYTES, load, reduce_sum, splat64, store
from fimine.runtime.records import count_work


class EquivalenceClass(Struct):
    """The frequent extensions of one itemset, which Zaki calls its equivalence class.

    The first `n_excluded` members belong to earlier branches, and are kept only to tell whether
    an itemset is closed or maximal. The others are the candidates.
    """

    members: Int64s  # each is support << 32 | slot, so sorting them puts the rarest first
    size: int
    n_excluded: int
    items: Int32s  # the item in each slot
    starts: Int64s  # the cover in slot s is covers[starts[s]:starts[s + 1]]
    covers: Int32s


_CLASS_WORDS = EquivalenceClass.n_words


@inlined
def new_class(arena: Arena, prototype: EquivalenceClass, max_members: int) -> EquivalenceClass:
    """An empty equivalence class. The caller must still allocate its `covers`."""
    extensions: EquivalenceClass = struct_at(alloc64(arena, _CLASS_WORDS), prototype)
    extensions.members, extensions.items = alloc64(arena, max_members), alloc32(arena, max_members)
    extensions.starts = alloc64(arena, max_members + 1)
    extensions.size = extensions.n_excluded = extensions.starts[0] = 0
    return extensions


@inlined
def add_member(
    extensions: EquivalenceClass, item: int, support: int, size: int, keep: bool
) -> None:
    """Add a member whose cover is the `size` integers after the last cover, if `keep` is true."""
    slot = extensions.size
    extensions.members[slot], extensions.items[slot] = support << 32 | slot, item
    extensions.starts[slot + 1] = extensions.starts[slot] + size
    extensions.size = slot + keep


@inlined
def member(extensions: EquivalenceClass, position: int) -> tuple[int, int, Int32s, int]:
    """A member's item, its support, its cover, and the size of the cover in 32-bit integers."""
    support, slot = extensions.members[position] >> 32, extensions.members[position] & 0xFFFFFFFF
    start = extensions.starts[slot]
    return (
        extensions.items[slot],
        support,
        extensions.covers + start,
        extensions.starts[slot + 1] - start,
    )


@inlined
def bitset_size(n_rows: int) -> int:
    """The size of a bitset in 32-bit integers. It is one 64-bit word, or complete vectors."""
    return 2 if n_rows <= 64 else round_up(n_rows, 8 * VECTOR_BYTES) >> 5


@inlined
def intersect(target: Int32s, left: Int32s, right: Int32s, size: int) -> int:
    """Write the AND of two bitsets, and return its number of bits."""
    words, left_words, right_words = as_int64s(target), as_int64s(left), as_int64s(right)
    if size == 2:
        words[0] = both = left_words[0] & right_words[0]
        return popcount(both)
    popcounts = splat64(0)
    for index in range(0, size >> 1, 8):
        vector = load(left_words, index) & load(right_words, index)
        store(words, index, vector)
        popcounts += popcount(vector)
    return reduce_sum(popcounts)


@inlined
def subtract(
    target: Int32s, diffset: Int32s, size: int, remaining_weights: Int32s
) -> tuple[int, int]:
    """Write the rows of `diffset` whose remaining weight is not 0 to `target`.

    Return their number and their total weight.
    """
    count = weight = 0
    for index in range(size):
        row = diffset[index]
        target[count] = row
        count += remaining_weights[row] != 0
        weight += remaining_weights[row]
    return count, weight


@kernel
def fill_bitsets(
    problem: Problem,
    extensions: EquivalenceClass,
    counts: ItemCounts,
    occurrences: Int32s,
    count: int,
    above: int,
    depth: int,
) -> None:
    """Give each member a bitset that has a bit for each of these occurrences.

    Every member must be an item greater than `above`. `counts.supports` is used as scratch space,
    so it must be all zero.
    """
    width, slots = bitset_size(count), counts.supports
    for slot in range(extensions.size):
        slots[extensions.items[slot]], extensions.starts[slot + 1] = slot + 1, (slot + 1) * width
    # The items that are not members are written to slot 0 of `bits`, which saves a branch.
    bits = alloc32(problem.arena, (extensions.size + 1) * width)
    clear(bits, (extensions.size + 1) * width)
    n_elements = extensions.size * width >> 1
    for index in range(count):
        element = last_element(problem, occurrences[index])
        column = index >> 5
        bit = 1 << (index & 31)
        while element[0] > above:
            item = element[0]
            bits[slots[item] * width + column] |= bit
            element += -1
            n_elements += 1
    for slot in range(extensions.size):
        slots[extensions.items[slot]] = 0
    extensions.covers = bits + width
    count_work(problem.out, depth, 0, n_elements)


@kernel
def turn_into_diffsets(
    problem: Problem, extensions: EquivalenceClass, occurrences: Int32s, count: int, depth: int
) -> None:
    """Replace the bitsets over these occurrences by the lists of the rows that they lack."""
    bitsets, width, n_words = extensions.covers, bitset_size(count), (count + 63) >> 6
    capacity = extensions.size * count
    for index in range(extensions.size * width >> 1):
        capacity -= popcount(as_int64s(bitsets)[index])
    extensions.covers = rows = alloc32(problem.arena, capacity)
    end = 0
    for slot in range(extensions.size):
        words = as_int64s(bitsets + slot * width)
        for index in range(n_words):
            missing = ~words[index] & low_bits(count - 64 * index)
            while missing:
                rows[end] = occurrences[64 * index + lowest_bit(missing)]
                missing &= missing - 1
                end += 1
        count_work(problem.out, depth, 0, end - extensions.starts[slot])
        extensions.starts[slot + 1] = end
