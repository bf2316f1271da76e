"""Market baskets in the manner of IBM's Quest generator.

R. Agrawal and R. Srikant, "Fast Algorithms for Mining Association Rules", VLDB 1994. A pool of
weighted patterns is drawn once. Each row is then filled with patterns that have lost some items.
"""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from fimibench.datasets.generators.base import (
    Block,
    Count,
    DataGenerator,
    Ints,
    ItemCount,
    Length,
    Probability,
    as_sets,
    block_sizes,
    format_number,
)

LETTERS = {
    "T": "length",
    "I": "pattern_length",
    "N": "items",
    "P": "patterns",
    "C": "correlation",
    "D": "rows",
}
UNITS = {"M": 10**6, "K": 10**3, "": 1}
PART = re.compile(r"([TINPCD])(\d+(?:\.\d+)?)([KM]?)")

CORRUPTION_MEAN = 0.5
# The paper calls this a variance, but as a standard deviation it matches T10I4D100K best.
CORRUPTION_SPREAD = 0.1


def parse_quest_name(name: str) -> dict[str, float]:
    """Return the parameters in a name like T10I4D100K or T10.I4.D100K. Other names have none."""
    parts = PART.findall(name)
    repeats_a_letter = len({part[0] for part in parts}) < len(parts)
    if repeats_a_letter or not re.fullmatch(rf"(?:{PART.pattern}\.?)+", name):
        return {}
    return {LETTERS[key]: round(float(value) * UNITS[unit], 6) for key, value, unit in parts}


class Patterns(NamedTuple):
    """The pool of patterns from which rows are filled."""

    items: Ints  # one pattern after another
    lengths: Ints
    weights: NDArray[np.float64]
    corruption: NDArray[np.float64]  # the chance of losing one more item


class Quest(DataGenerator):
    """Sparse baskets made of overlapping patterns, after Agrawal and Srikant."""

    name = "quest"
    kind = "itemsets"

    length: Length = 10
    pattern_length: Length = 4
    items: ItemCount = 1000
    patterns: Annotated[int, Field(ge=1, le=10**6)] = 2000
    correlation: Probability = 0.25
    rows: Count = 100_000

    def label(self, swept: Collection[str] = ()) -> str:
        shown = ({"length", "pattern_length", "rows"} | self.model_fields_set) - set(swept)
        name = "".join(
            letter + _abbreviate(getattr(self, key))
            for letter, key in LETTERS.items()
            if key in shown
        )
        seed = f" seed={self.seed}" if "seed" in shown else ""
        return f"{name or self.name}{seed} (generated)"

    def blocks(self, rng: np.random.Generator) -> Iterator[Block]:
        patterns = self._draw_patterns(rng)
        for rows in block_sizes(self.rows, self.length + self.pattern_length):
            wanted = 1 + rng.poisson(self.length - 1, rows)
            while len(wanted):
                # Any shortfall of patterns is made up in the next round.
                draws = int(wanted.sum() / patterns.lengths.mean()) + len(wanted)
                items, sizes = _draw_corrupted(patterns, draws, rng)
                lengths = _fill_rows(wanted, sizes, rng)
                yield as_sets(lengths, items[: lengths.sum()])
                wanted = wanted[len(lengths) :]

    def _draw_patterns(self, rng: np.random.Generator) -> Patterns:
        """Each pattern takes a share of its items from the one before, and the rest by weight."""
        lengths = 1 + rng.poisson(self.pattern_length - 1, self.patterns)
        shares = rng.exponential(self.correlation, self.patterns)
        popularity = rng.exponential(size=self.items)
        fresh = rng.choice(self.items, lengths.sum(), p=popularity / popularity.sum())
        pool = [fresh[:0]]
        for own, share in zip(np.split(fresh, np.cumsum(lengths)[:-1]), shares, strict=True):
            shared = rng.permutation(pool[-1])[: round(min(share, 1) * len(own))]
            pool.append(np.unique(np.concatenate([shared, own[len(shared) :]])))
        weights = rng.exponential(size=self.patterns)
        corruption = rng.normal(CORRUPTION_MEAN, CORRUPTION_SPREAD, self.patterns)
        return Patterns(
            items=np.concatenate(pool),
            lengths=np.array([len(pattern) for pattern in pool[1:]]),
            weights=weights / weights.sum(),
            corruption=corruption.clip(0, 0.99),
        )


def _draw_corrupted(patterns: Patterns, draws: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Draw patterns and drop random items of each. Return what is left, and the nonzero sizes."""
    drawn = np.repeat(np.arange(len(patterns.weights)), rng.multinomial(draws, patterns.weights))
    rng.shuffle(drawn)
    full = patterns.lengths[drawn]
    sizes = np.maximum(full + 1 - rng.geometric(1 - patterns.corruption[drawn]), 0)
    owner = np.repeat(np.arange(draws), full)
    position = np.arange(len(owner)) - (np.cumsum(full) - full)[owner]
    starts = np.cumsum(patterns.lengths) - patterns.lengths
    items = patterns.items[starts[drawn][owner] + position]
    shuffled = items[np.argsort(owner + rng.random(len(owner)))]
    return shuffled[position < sizes[owner]], sizes[sizes > 0]


def _fill_rows(wanted: Ints, sizes: Ints, rng: np.random.Generator) -> Ints:
    """Cut a stream of patterns into rows of about the wanted lengths, until the stream ends.

    A pattern that does not fit goes in anyway half of the time, and otherwise starts the next row.
    """
    ends = [0, *np.cumsum(sizes).tolist()]
    cuts = [0]
    for length, overfill in zip(
        wanted.tolist(), (rng.random(len(wanted)) < 0.5).tolist(), strict=True
    ):
        start = cuts[-1]
        limit = start + length
        if limit > ends[-1]:
            break
        first_out = bisect_right(ends, limit)
        fitting = ends[first_out - 1]
        cuts.append(
            ends[first_out] if fitting == start or (overfill and fitting < limit) else fitting
        )
    return np.diff(cuts)


def _abbreviate(value: float) -> str:
    unit = next((unit for unit, size in UNITS.items() if value and value % size == 0), "")
    return format_number(value / UNITS[unit]) + unit
