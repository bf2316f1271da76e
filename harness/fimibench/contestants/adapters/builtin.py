"""Calls the miners of `fimine`.

`fimibench check` also runs this file against older revisions of fimine, so it may use only the
public functions that have been released.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import fimine

if TYPE_CHECKING:
    from fimibench.contestants.base import Job

# Each function consumes the results in a different way, and returns their number.
INTERFACES: dict[str, Callable[[Any], int]] = {
    "count": lambda found: found.count(),
    "count_by_length": lambda found: sum(found.count_by_length().values()),
    "digest": lambda found: found.digest().count,
    "iterate": lambda found: sum(1 for _ in found),
    "to_frame": lambda found: len(found.to_frame()),
}


def run(job: Job) -> dict[str, Any]:
    settings = job.settings
    if "replace" in settings:  # A variant of a miner takes the place of that miner's module.
        original, variant = settings["replace"]
        sys.modules[original] = sys.modules[variant]
    keywords = {"miner": settings["miner"], "threads": job.threads, **settings["options"]}
    keywords |= {f"min_{name}": getattr(job, name) for name in settings["parameters"]}
    if settings["has_several_tasks"]:  # Older revisions take no task where there is only one.
        keywords["task"] = job.task
    found = getattr(fimine, f"find_{settings['kind']}")(job.input, **keywords)
    if job.work:
        depths = found.work()  # `cells` is the number of elements touched.
        return {"nodes": [int(d.nodes) for d in depths], "cells": [int(d.cells) for d in depths]}
    if job.output:
        return {"count": found.write(job.output)}
    return {"count": INTERFACES[settings.get("interface", "count")](found)}
