"""The base class of generators, which checks their parameters and writes their rows as text."""

from abc import abstractmethod
from collections.abc import Collection, Iterator
from typing import Annotated, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from fimine.files import Destination, open_output, write_all

Ints = NDArray[np.int64]
Count = Annotated[int, Field(ge=1, lt=2**31)]
# This limit is lower, because a generator keeps a few arrays with a value for each item.
ItemCount = Annotated[int, Field(ge=1, le=10**8)]
Length = Annotated[float, Field(ge=1, le=10**6)]
Probability = Annotated[float, Field(ge=0, le=1)]

BLOCK_SIZE = 1 << 18  # about how many numbers are made at a time, whatever the size of the file


class Block(NamedTuple):
    """Some lines of the file: all their numbers in order, and the length of each (at least 1)."""

    numbers: Ints
    lengths: Ints


class DataGenerator(BaseModel):
    """A generator with a value for each parameter. Equal values give the same file."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: ClassVar[str]
    kind: ClassVar[str]  # the kind of pattern that is searched for in its data

    seed: int = Field(default=1, ge=0)

    @abstractmethod
    def blocks(self, rng: np.random.Generator) -> Iterator[Block]:
        """Yield the lines of the file, a block at a time."""

    def label(self, swept: Collection[str] = ()) -> str:
        """Name the data by the parameters that were given, except those that are swept."""
        given = self.model_dump(exclude_unset=True, exclude=set(swept))
        return " ".join(
            [self.name, *(f"{k}={format_number(v)}" for k, v in given.items()), "(generated)"]
        )

    def write(self, destination: Destination) -> None:
        """Write a line of numbers for each row. A file appears only when it is complete."""
        with open_output(destination) as stream:
            for block in self.blocks(np.random.default_rng(self.seed)):
                write_all(stream, _format_block(block))


def format_number(number: float | None) -> str:
    return str(number).removesuffix(".0")


def block_sizes(rows: int, row_length: float) -> Iterator[int]:
    """Split `rows` into blocks of about BLOCK numbers."""
    step = max(1, int(BLOCK_SIZE / row_length))
    return (min(step, rows - start) for start in range(0, rows, step))


def as_sets(lengths: Ints, items: Ints) -> Block:
    """Sort the items of each row and drop its repeats. `items` holds one row after another."""
    keys = np.repeat(np.arange(len(lengths)) << 32, lengths) | items
    keys.sort()
    keys = keys[np.diff(keys, prepend=-1) != 0]
    return Block(keys & 0xFFFFFFFF, np.bincount(keys >> 32))


def _format_block(block: Block) -> bytes:
    """Print each number as a row of digits and a separator, then drop the leading zeros."""
    width = len(str(block.numbers.max(initial=0)))
    characters = np.empty((len(block.numbers), width + 1), np.uint8)
    shown = np.ones(characters.shape, bool)
    rest = block.numbers.astype(np.uint32)
    for column in reversed(range(width)):
        if column < width - 1:
            shown[:, column] = rest > 0
        higher = rest // 10
        characters[:, column] = rest - 10 * higher + ord("0")
        rest = higher
    characters[:, width] = ord(" ")
    characters[np.cumsum(block.lengths) - 1, width] = ord("\n")
    return characters[shown].tobytes()
