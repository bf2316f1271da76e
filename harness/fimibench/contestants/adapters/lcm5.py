"""Calls Uno's LCM 5."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from fimibench.contestants.adapters import uno

if TYPE_CHECKING:
    from fimibench.contestants.base import Job

MAIN = uno.load("lcm")
MODES = {"all": "F", "closed": "C", "maximal": "M"}


def run(job: Job) -> dict[str, Any]:
    mode = MODES[job.task] + ("f" if job.output else "")
    return uno.call(MAIN, [mode, job.input, str(job.support)], job.output)
