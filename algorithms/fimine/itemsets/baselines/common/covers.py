"""The vertical layout: for each frequent extension P ∪ e of an itemset P, its *cover*.

A cover is Occ(P ∪ e) as a bitset, or the *diffset* Occ(P) − Occ(P ∪ e) as a list of rows. Either
way the cover of P ∪ x ∪ y comes from those of P ∪ x and P ∪ y, without the database.
"""

from fimine.itemsets.baselines.common.occurrences import Census
from fimine.itemsets.baselines.common.problem import Problem, last_cell
from fimine.native.arena import Arena, alloc32, alloc64
from fimine.native.bits import low_bits, lowest_bit, popcount
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s, Int64s, as_int64s, clear
from fimine.native.structs import Struct, struct_at
from fimine.native.vectors import load, splat64, store, total
from fimine.runtime.records import count_work


class Family(Struct):
    """The frequent extensions of one itemset.

    The first `n_excluded` members belong to earlier branches, and are kept only to tell whether
    an itemset is closed or maximal. The others are the candidates.
    """

    members: Int64s  # support << 32 | slot, so that sorting them puts the rarest first
    size: int
    n_excluded: int
    items: Int32s  # by slot
    starts: Int64s  # the cover in slot s is cells[starts[s]:starts[s + 1]]
    cells: Int32s


_FAMILY_WORDS = Family.n_words


@inlined
def new_family(arena: Arena, model: Family, most_members: int) -> Family:
    """An empty family, whose `cells` are yet to be taken."""
    family: Family = struct_at(alloc64(arena, _FAMILY_WORDS), model)
    family.members, family.items = alloc64(arena, most_members), alloc32(arena, most_members)
    family.starts = alloc64(arena, most_members + 1)
    family.size = family.n_excluded = family.starts[0] = 0
    return family


@inlined
def enrol(family: Family, item: int, support: int, n_cells: int, wanted: bool) -> None:
    """Make the `n_cells` behind the last cover those of a new member, if it is `wanted`."""
    slot = family.size
    family.members[slot], family.items[slot] = support << 32 | slot, item
    family.starts[slot + 1] = family.starts[slot] + n_cells
    family.size = slot + wanted


@inlined
def member(family: Family, position: int) -> tuple[int, int, Int32s, int]:
    """A member's item, its support, its cover, and the number of cells in that."""
    support, slot = family.members[position] >> 32, family.members[position] & 0xFFFFFFFF
    start = family.starts[slot]
    return family.items[slot], support, family.cells + start, family.starts[slot + 1] - start


@inlined
def bitset_cells(n_rows: int) -> int:
    """A bitset is one word, or whole vectors."""
    return 2 if n_rows <= 64 else (n_rows + 511) >> 9 << 4


@inlined
def intersect(target: Int32s, left: Int32s, right: Int32s, n_cells: int) -> int:
    """Write the AND of two bitsets, and return its number of bits."""
    words, these, those = as_int64s(target), as_int64s(left), as_int64s(right)
    if n_cells == 2:
        words[0] = both = these[0] & those[0]
        return popcount(both)
    counts = splat64(0)
    for index in range(0, n_cells >> 1, 8):
        vector = load(these, index) & load(those, index)
        store(words, index, vector)
        counts += popcount(vector)
    return total(counts)


@inlined
def subtract(target: Int32s, diffset: Int32s, size: int, alive: Int32s) -> tuple[int, int]:
    """Write the rows of `diffset` that have a weight in `alive`; return their number and weight."""
    count = weight = 0
    for index in range(size):
        row = diffset[index]
        target[count] = row
        count += alive[row] != 0
        weight += alive[row]
    return count, weight


@kernel
def fill_bitsets(
    problem: Problem,
    family: Family,
    census: Census,
    occurrences: Int32s,
    count: int,
    above: int,
    depth: int,
) -> None:
    """Give each member, all being items > `above`, a bit for each of these occurrences.

    The supports in `census` must be zero; their place is borrowed.
    """
    width, slots = bitset_cells(count), census.supports
    for slot in range(family.size):
        slots[family.items[slot]], family.starts[slot + 1] = slot + 1, (slot + 1) * width
    # Slot 0 of `bits` takes the items that are no members, which saves a branch.
    bits = alloc32(problem.arena, (family.size + 1) * width)
    clear(bits, (family.size + 1) * width)
    n_cells = family.size * width >> 1
    for index in range(count):
        cell, column, bit = last_cell(problem, occurrences[index]), index >> 5, 1 << (index & 31)
        while cell[0] > above:
            item = cell[0]
            bits[slots[item] * width + column] |= bit
            cell += -1
            n_cells += 1
    for slot in range(family.size):
        slots[family.items[slot]] = 0
    family.cells = bits + width
    count_work(problem.out, depth, 0, n_cells)


@kernel
def turn_into_diffsets(
    problem: Problem, family: Family, occurrences: Int32s, count: int, depth: int
) -> None:
    """Replace the bitsets over these occurrences by the lists of the rows that they lack."""
    bitsets, width, n_words = family.cells, bitset_cells(count), (count + 63) >> 6
    room = family.size * count
    for index in range(family.size * width >> 1):
        room -= popcount(as_int64s(bitsets)[index])
    family.cells = rows = alloc32(problem.arena, room)
    end = 0
    for slot in range(family.size):
        words = as_int64s(bitsets + slot * width)
        for index in range(n_words):
            missing = ~words[index] & low_bits(count - 64 * index)
            while missing:
                rows[end] = occurrences[64 * index + lowest_bit(missing)]
                missing &= missing - 1
                end += 1
        count_work(problem.out, depth, 0, end - family.starts[slot])
        family.starts[slot + 1] = end
