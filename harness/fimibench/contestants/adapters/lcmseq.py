"""Calls Uno's LCM_seq. Its mode `C` counts each sequence once, however often it holds a pattern."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from fimibench.contestants.adapters import uno

if TYPE_CHECKING:
    from fimibench.contestants.base import Job

MAIN = uno.load("lcmseq")


def run(job: Job) -> dict[str, Any]:
    return uno.call(MAIN, ["Cf" if job.output else "C", job.input, str(job.support)], job.output)
