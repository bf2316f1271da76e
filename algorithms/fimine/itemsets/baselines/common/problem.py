"""The database as the baselines read it, the settings of the search, and the current itemset.

Items are renumbered from the rarest up, and each row is sorted. A search that adds only larger
items then has many candidates only where it has few rows.

The *common* items, which are in every row, are removed from the rows. They stay at the front of the
current itemset. So a miner starts with `n_common` items, and never reports its own root.
"""

import numpy as np
from numpy.typing import NDArray

from fimine.data.transactions import Transactions
from fimine.itemsets.task_numbers import ALL, CLOSED, MAXIMAL, TASK_NUMBERS
from fimine.native.arena import Arena, alloc32, alloc64, release
from fimine.native.bits import bit_length, choose, fibonacci_hash, shift_down
from fimine.native.jit import entry, inlined
from fimine.native.pointers import Int32s, Int64s, as_int32s, clear, copy
from fimine.native.structs import Struct
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import RecordBuffer, emit, set_item

END = -1  # a sentinel before and after each row, which is smaller than any item


class Problem(Struct):
    task: int
    min_support: int
    max_depth: int  # every itemset deeper than this is longer than was asked for
    n_rows: int
    n_items: int
    # Row r starts at elements[offsets[r]], and its END is at offsets[r + 1] - 1.
    offsets: Int64s
    elements: Int32s
    weights: Int32s  # how many of the input's rows each row stands for
    merged: bool  # whether equal rows have been merged, so that a weight may exceed 1
    every_row: Int32s  # 0, 1, 2 and so on, which are the occurrences of the root
    every_item: Int32s
    frequencies: Int64s  # each item's support in the input
    ids: Int32s  # each item's id in the input
    common: Int32s  # the ids that are in every row
    n_common: int
    itemset: Int32s  # the current itemset; each call knows how long its own is
    positions: Int32s  # the position in `itemset` at which each item was last put
    out: RecordBuffer
    arena: Arena

    def __init__(
        self,
        data: Transactions,
        min_support: int,
        task: str,
        pool: WorkerPool,
        keep_infrequent: bool = False,
    ) -> None:
        """Recode `data`, and report the itemsets that are made of its common items alone."""
        supports = data.supports
        frequent = supports >= min_support
        common = frequent & (supports == data.n_rows)
        ids = np.flatnonzero((frequent | keep_infrequent) & ~common)
        ids = ids[np.argsort(supports[ids], kind="stable")]
        codes = np.full(data.n_items, END, np.int32)
        codes[ids] = np.arange(len(ids))
        super().__init__(
            task=TASK_NUMBERS[task],
            min_support=min_support,
            max_depth=pool.max_length if task == "all" else data.longest,
            n_items=len(ids),
            every_item=np.arange(len(ids), dtype=np.int32),
            frequencies=supports[ids],
            ids=ids.astype(np.int32),
            common=np.flatnonzero(common).astype(np.int32),
            n_common=common.sum(),
            itemset=np.full(data.longest + 1, END, np.int32),
            positions=np.zeros(len(ids), np.int32),
            out=pool.out,
            arena=Arena(),
        )
        self._set_rows(
            np.zeros(data.n_rows + 1, np.int64),
            np.full(supports[ids].sum() + data.n_rows + 1, END, np.int32),
            np.ones(data.n_rows, np.int32),
        )
        _recode(self, data.offsets, data.items, codes)
        _report_root(self, int((frequent & ~common).sum()))

    def merge_equal_rows(self) -> None:
        """Replace each group of equal rows by one row, whose weight is their number."""
        _weigh_equal_rows(self)
        self.merged = True
        self.select_rows(np.flatnonzero(np.asarray(self.weights)))

    def select_rows(self, rows: NDArray[np.intp]) -> None:
        """Keep these rows, in this order."""
        offsets = np.cumsum(np.append(1, np.diff(np.asarray(self.offsets))[rows]))
        elements = np.full(offsets[-1], END, np.int32)
        _copy_rows(self, rows, elements)
        self._set_rows(offsets, elements, np.asarray(self.weights)[rows])

    def _set_rows(
        self, offsets: NDArray[np.int64], elements: NDArray[np.int32], weights: NDArray[np.int32]
    ) -> None:
        self.offsets, self.elements, self.weights = offsets, elements, weights
        self.n_rows, self.every_row = len(weights), np.arange(len(weights), dtype=np.int32)


@inlined
def first_element(problem: Problem, row: int) -> Int32s:
    return problem.elements + problem.offsets[row]


@inlined
def last_element(problem: Problem, row: int) -> Int32s:
    return problem.elements + (problem.offsets[row + 1] - 2)  # just before the row's END


@inlined
def row_length(problem: Problem, row: int) -> int:
    return problem.offsets[row + 1] - problem.offsets[row] - 1


@inlined
def add_item(problem: Problem, length: int, item: int) -> int:
    """Add `item` to the first `length` items of the current itemset; return the new length."""
    problem.itemset[length], problem.positions[item] = item, length
    set_item(problem.out, length, problem.ids[item])
    return length + 1


@inlined
def add_perfect_item(problem: Problem, length: int, item: int) -> int:
    """Add an item that is in every occurrence, so that the search need not branch on it.

    The item belongs to the closure. In the task `all` it is free: every itemset from here down is
    reported both with and without it. This is known as hypercube decomposition, or as perfect
    extension pruning.
    """
    problem.itemset[length], problem.positions[item] = item, length
    set_item(
        problem.out, length, choose(problem.task == ALL, ~problem.ids[item], problem.ids[item])
    )
    return length + 1


@inlined
def holds(problem: Problem, length: int, item: int) -> bool:
    """Whether `item` is among the first `length` items of the current itemset."""
    position = problem.positions[item]
    return position < length and problem.itemset[position] == item


@entry()
def _recode(
    problem: Problem, offsets: NDArray[np.int64], ids: NDArray[np.int32], codes: NDArray[np.int32]
) -> None:
    """Fill the rows with the new item numbers. Transposing twice sorts all rows in linear time."""
    arena, mark, n_elements = problem.arena, problem.arena.top, 0
    column_ends = alloc64(arena, problem.n_items)
    for item in range(problem.n_items):
        column_ends[item] = n_elements
        n_elements += problem.frequencies[item]
    columns, row_ends = alloc32(arena, n_elements), alloc64(arena, problem.n_rows)

    problem.offsets[0] = end = 1
    for row in range(problem.n_rows):
        row_ends[row] = end
        for index in range(offsets[row], offsets[row + 1]):
            item = codes[ids[index]]
            if item != END:
                columns[column_ends[item]] = row
                column_ends[item] += 1
                end += 1
        problem.offsets[row + 1] = end = end + 1

    elements = problem.elements
    for item in range(problem.n_items):
        for index in range(column_ends[item] - problem.frequencies[item], column_ends[item]):
            elements[row_ends[columns[index]]] = item
            row_ends[columns[index]] += 1
    release(arena, mark)


@entry()
def _copy_rows(problem: Problem, rows: NDArray[np.intp], elements: NDArray[np.int32]) -> None:
    target = as_int32s(elements.ctypes.data) + 1
    for row in rows:
        copy(target, first_element(problem, row), row_length(problem, row))
        target += row_length(problem, row) + 1


@entry()
def _report_root(problem: Problem, n_frequent: int) -> None:
    """Start the current itemset with the common items, and report the results among those.

    `n_frequent` is the number of the other frequent items.
    """
    out = problem.out
    for position in range(problem.n_common):
        set_item(out, position, problem.common[position])
        if problem.task == ALL:  # report the subsets whose last item is this one
            emit(out, position + 1, problem.n_rows)
            set_item(out, position, ~problem.common[position])
    if problem.n_common and (
        problem.task == CLOSED or (problem.task == MAXIMAL and not n_frequent)
    ):
        emit(out, problem.n_common, problem.n_rows)


@inlined
def _are_equal(row: Int32s, other: Int32s) -> bool:
    while row[0] == other[0] and row[0] != END:
        row, other = row + 1, other + 1
    return row[0] == other[0]


@entry()
def _weigh_equal_rows(problem: Problem) -> None:
    """Move each row's weight to the first row that equals it."""
    mark, bits = problem.arena.top, bit_length(problem.n_rows) + 1
    # Each slot of this hash table holds 1 + a row's number, or 0 if it is empty.
    table = alloc32(problem.arena, 1 << bits)
    clear(table, 1 << bits)
    for row in range(problem.n_rows):
        items, row_hash = first_element(problem, row), 0
        for index in range(row_length(problem, row)):
            row_hash = fibonacci_hash(row_hash + items[index] + 1)
        slot = shift_down(row_hash, 64 - bits)
        while table[slot] and not _are_equal(items, first_element(problem, table[slot] - 1)):
            slot = (slot + 1) & ((1 << bits) - 1)
        if table[slot]:
            problem.weights[table[slot] - 1] += problem.weights[row]
            problem.weights[row] = 0
        else:
            table[slot] = row + 1
    release(problem.arena, mark)
