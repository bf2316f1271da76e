"""The forms of a node, and a thread's settings and working memory."""

from typing import Any

import numpy as np

from fimine.bicliques.sides import emit_sides
from fimine.native.arena import Arena
from fimine.native.jit import inlined
from fimine.native.pointers import Bytes, Int32s, Int64s
from fimine.native.structs import Struct
from fimine.native.vectors import LANES32
from fimine.runtime.records import RecordBuffer, count_results

MAX_MASK_ROWS = 64
NOT_FRESH = -2  # see `LargeNode.first_items`
IN_FRESH_ROW = 1 << 32  # this is added to an item's count in a tally, to mark it


class LargeNode(Struct):
    """A node whose rows and items are numbered from 0. The excluded items have the first numbers.

    In a sparse node, row r holds `items[row_starts[r]:row_starts[r + 1]]`, in any order, and the
    rows of candidate i are listed in `occurrences` from `occurrence_starts[i]` on. In a dense node,
    the rows of item i are the bits of the `words` words from `columns[i * words]` on.
    """

    n_chosen: int
    n_rows: int
    n_excluded: int
    n_items: int
    row_ids: Int32s  # each row's vertex in the graph
    item_ids: Int32s  # each item's vertex in the graph
    counts: Int32s  # the number of rows that hold each candidate
    needs_no_branch: Bytes  # set for a candidate whose rows all hold an earlier one
    # The smallest item of each fresh row, and else `NOT_FRESH`. The row stays fresh in the branch
    # on that item.
    first_items: Int32s
    row_starts: Int64s
    items: Int32s
    occurrence_starts: Int64s
    occurrences: Int32s
    words: int  # 0 in a sparse node
    columns: Int64s


class MaskNode(Struct):
    """A node whose items are masks of its rows. Bit b stands for the vertex `Search.row_ids[b]`.

    After the last mask of each list comes a vector of zeros.
    """

    n_chosen: int
    candidates: Int64s  # a mask becomes 0 once it needs no branch
    item_ids: Int64s  # each candidate's vertex in the graph
    n_candidates: int
    excluded: Int64s  # this has room for all the candidates too
    n_excluded: int
    fresh: int  # the mask of the fresh rows


class Search(Struct):
    """One thread's settings and working memory."""

    out: RecordBuffer
    arena: Arena
    divider: int
    min_rows: int
    min_items: int
    next_item: int  # the root's remaining branches are those from here up to `end_item`
    end_item: int
    chosen: Int32s  # the vertices of the chosen items
    row_ids: Int32s  # the vertices of the rows that the masks refer to
    result_rows: Int32s
    tallies: Int64s  # a count or a mask for each item; all are 0 between branches
    touched: Int32s  # the items whose tally may not be 0
    n_elements: int  # how many items of rows have been read for the tallies
    new_numbers: Int32s  # the number that each item gets in a child
    mask_node: MaskNode  # the first node on the current path that has this form

    def __init__(self, out: RecordBuffer, n_items: int, **fields: Any) -> None:
        chosen, result_rows = np.zeros((2, np.size(out.items)), np.int32)
        super().__init__(
            out=out,
            arena=Arena(),
            chosen=chosen,
            row_ids=np.zeros(MAX_MASK_ROWS + LANES32, np.int32),
            result_rows=result_rows,
            tallies=np.zeros(n_items, np.int64),
            touched=np.empty(n_items + 1, np.int32),
            new_numbers=np.empty(n_items, np.int32),
            mask_node=MaskNode(),
            **fields,
        )


@inlined
def report(search: Search, n_chosen: int, n_rows: int) -> None:
    """Report the chosen items with `search.result_rows`, which only a listing needs filled."""
    if n_chosen < search.min_items:
        return
    if search.out.only_counts:
        count_results(search.out, n_chosen + 1 + n_rows, 1)
    else:
        emit_sides(search.out, search.chosen, n_chosen, search.result_rows, n_rows, search.divider)
