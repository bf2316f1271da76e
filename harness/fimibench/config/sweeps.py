"""Expands a contestant whose options are lists into one contestant for each combination."""

import math
from itertools import product

from fimibench.config.schema import MinerSection, describe_options

MAX_VARIANTS = 1000


def sweep_options(miners: list[MinerSection]) -> list[MinerSection]:
    return [variant for miner in miners for variant in _variants(miner)]


def _variants(miner: MinerSection) -> list[MinerSection]:
    swept = {key: values for key, values in miner.options.items() if isinstance(values, list)}
    if not swept:
        return [miner]
    n_variants = math.prod(map(len, swept.values()))
    if not n_variants:
        raise miner.origin.error("an option's list of values is empty", "options")
    if n_variants > MAX_VARIANTS:
        raise miner.origin.error(
            f"the lists make more than {MAX_VARIANTS:,} contestants", "options"
        )
    points = (dict(zip(swept, values, strict=True)) for values in product(*swept.values()))
    return [
        miner.variant(
            options=miner.options | point,
            label=miner.label and " ".join([miner.label, *describe_options(point)]),
        )
        for point in points
    ]
