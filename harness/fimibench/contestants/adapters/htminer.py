"""Calls HTMiner from the package effspm, and counts its patterns.

It returns no supports, and to write them it opens the file anew for each pattern, so it is not
asked to. It leaves out the patterns of one item, whose supports are stored beside the input.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from effspm import HTMiner

if TYPE_CHECKING:
    from fimibench.contestants.base import Job


def run(job: Job) -> dict[str, Any]:
    assert job.support
    patterns = HTMiner(job.input, job.support)["patterns"]
    supports = map(int, Path(job.input).with_suffix(".supports").read_text().split())
    return {"count": len(patterns) + sum(support >= job.support for support in supports)}
