"""The filters `containing` and `excluding`, as a stage between a search's records and the sinks."""

from collections.abc import Callable, Collection

import numpy as np

from fimine.native.bits import popcount
from fimine.native.jit import entry, inlined
from fimine.native.pointers import Int64s
from fimine.native.structs import Struct
from fimine.runtime.records import (
    RecordBuffer,
    RecordCursor,
    ResultGroup,
    advance,
    emit_group,
    flush,
    set_item,
)

# A result passes if the scores of its items add up to the number of required items.
_REQUIRED, _EXCLUDED = 1, -(1 << 31)


class ItemFilter(Struct):
    cursor: RecordCursor
    out: RecordBuffer  # what the sinks read
    group: ResultGroup
    n_required: int
    scores: Int64s
    last_item: int  # this and all later items have the score 0
    prefix_scores: Int64s  # the sum for the first n fixed items

    def __init__(
        self,
        source: RecordBuffer,
        longest: int,
        containing: Collection[int],
        excluding: Collection[int],
        on_flush: Callable[[], None],
    ) -> None:
        scores = np.zeros(max([*containing, *excluding]) + 2, np.int64)
        scores[list(containing)], scores[list(excluding)] = _REQUIRED, _EXCLUDED
        super().__init__(
            cursor=RecordCursor(source),
            out=RecordBuffer(longest, on_flush, False),
            group=ResultGroup(),
            n_required=len(set(containing)),
            scores=scores,
            last_item=len(scores) - 1,
            prefix_scores=np.zeros(np.size(source.items), np.int64),
        )

    def drain(self) -> None:
        with self.out.on_flush:
            _filter(self)


@inlined
def _score_of(stage: ItemFilter, item: int) -> int:
    return stage.scores[min(item, stage.last_item)]


@inlined
def _copy_items(stage: ItemFilter) -> tuple[int, int]:
    """Copy the record's items, and return their number and the score of the fixed ones.

    A free item becomes fixed if it is required, and is dropped if it is excluded.
    """
    cursor, prefix_scores = stage.cursor, stage.prefix_scores
    for position in range(cursor.n_unchanged, cursor.n_fixed):
        item = cursor.fixed[position]
        set_item(stage.out, position, item)
        prefix_scores[position + 1] = prefix_scores[position] + _score_of(stage, item)
    length, total = cursor.n_fixed, prefix_scores[cursor.n_fixed]
    for index in range(cursor.n_free):
        item = cursor.free[index]
        score = _score_of(stage, item)
        if score != _EXCLUDED:
            set_item(stage.out, length, item if score == _REQUIRED else ~item)
            length, total = length + 1, total + score
    return length, total


@entry("the filter on items")
def _filter(stage: ItemFilter) -> None:
    cursor, group = stage.cursor, stage.group
    while advance(cursor):
        (length, score), required, excluded, count = _copy_items(stage), 0, 0, 0
        for index in range(cursor.n_choices):
            group.choices[index] = item = cursor.choices[index]
            required |= (_score_of(stage, item) == _REQUIRED) << index
            excluded |= (_score_of(stage, item) == _EXCLUDED) << index
        if score + popcount(required) == stage.n_required:
            for index in range(cursor.n_entries):
                group.masks[count] = mask = cursor.masks[index]
                group.supports[count] = cursor.supports[index]
                count += mask & (required | excluded) == required
            group.n_choices, group.n_entries = cursor.n_choices, count
            emit_group(stage.out, length, group)
    flush(stage.out)
