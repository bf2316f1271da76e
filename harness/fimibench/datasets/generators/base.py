"""What all generators share: checked parameters, a seed, and blocks of rows written as text."""

from abc import abstractmethod
from collections.abc import Collection, Iterator
from typing import Annotated, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from fimibench.store import Kind
from fimine.files import Destination, open_output, write_all

Ints = NDArray[np.int64]
Count = Annotated[int, Field(ge=1, lt=2**31)]
# A generator keeps a few arrays with one element for each item, pattern or column.
Universe = Annotated[int, Field(ge=1, le=10**8)]
Length = Annotated[float, Field(ge=1, le=10**6)]
Probability = Annotated[float, Field(ge=0, le=1)]

BLOCK = 1 << 18  # about how many numbers are made at a time, whatever the size of the file


class Block(NamedTuple):
    """Lines of the file: their numbers end to end, and how many each line has (at least one)."""

    numbers: Ints
    lengths: Ints


class Recipe(BaseModel):
    """A generator with a value for each parameter. The same recipe writes the same file."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: ClassVar[str]
    kind: ClassVar[Kind]

    seed: int = Field(default=1, ge=0)

    @abstractmethod
    def blocks(self, rng: np.random.Generator) -> Iterator[Block]: ...

    def label(self, swept: Collection[str] = ()) -> str:
        """Name the data by the parameters that were given, but for those that are swept."""
        given = self.model_dump(exclude_unset=True, exclude=set(swept))
        return " ".join([self.name, *(f"{k}={plain(v)}" for k, v in given.items()), "(generated)"])

    def write(self, destination: Destination) -> None:
        """Write a FIMI file or an edge list, block by block. A file appears once it is whole."""
        with open_output(destination) as stream:
            for block in self.blocks(np.random.default_rng(self.seed)):
                write_all(stream, _text(block))


def plain(number: float | None) -> str:
    return str(number).removesuffix(".0")


def block_sizes(rows: int, row_length: float) -> Iterator[int]:
    """Split `rows` into blocks of about BLOCK numbers."""
    step = max(1, int(BLOCK / row_length))
    return (min(step, rows - start) for start in range(0, rows, step))


def as_sets(lengths: Ints, items: Ints) -> Block:
    """Sort each row's items, which lie end to end, and drop its repeats."""
    keys = np.repeat(np.arange(len(lengths)) << 32, lengths) | items
    keys.sort()
    keys = keys[np.diff(keys, prepend=-1) != 0]
    return Block(keys & 0xFFFFFFFF, np.bincount(keys >> 32))


def _text(block: Block) -> bytes:
    """Print each number as a row of digits and a separator, then drop the leading zeros."""
    width = len(str(block.numbers.max(initial=0)))
    cells = np.empty((len(block.numbers), width + 1), np.uint8)
    shown = np.ones(cells.shape, bool)
    rest = block.numbers.astype(np.uint32)
    for column in reversed(range(width)):
        if column < width - 1:
            shown[:, column] = rest > 0
        higher = rest // 10
        cells[:, column] = rest - 10 * higher + ord("0")
        rest = higher
    cells[:, width] = ord(" ")
    cells[np.cumsum(block.lengths) - 1, width] = ord("\n")
    return cells[shown].tobytes()
