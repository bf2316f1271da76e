"""Runs a cell on both sides under a profiler, and finds where its cost rose most.

A command is profiled by callgrind, a callable by cProfile, and a built-in miner by its work
counters.
"""

from collections.abc import Mapping
from dataclasses import replace

from fimibench.gate.callgrind import UNNAMED, CannotProfile
from fimibench.gate.cell_summaries import work_key
from fimibench.gate.findings import Cost, Profile
from fimibench.gate.paired import Side
from fimibench.measure.outputs import null_device
from fimibench.measure.runner import JobRunner
from fimibench.run.jobs import make_job
from fimibench.store import Limits
from fimibench.wording import percent

MAX_RISES = 5
MIN_RISE = 0.005  # as a fraction of the base's whole cost
PYTHON_PASSES = 3  # A function's time is its lowest in so many passes, since noise only adds.
PYTHON_TIME_FACTOR = 20  # A callable runs up to so many times as long under cProfile.

Costs = Mapping[str, float]  # by function or by depth


def profile(base: Side, head: Side, runner: JobRunner) -> Profile:
    """If a side cannot be profiled, the profile has no rises and its note gives the cause."""
    contestant = head.answer.contestant
    try:
        if contestant.argv:
            old, new = (side.instructions(runner).by_function() for side in (base, head))
            return _largest_rises("instructions", old, new)
        if contestant.info.kind == "callable":
            return _largest_rises("seconds", *_seconds_by_function(base, head, runner))
        found = _largest_rises("elements touched", *(_by_depth(s, "cells") for s in (base, head)))
        if found.rises:
            return found
        return _largest_rises("nodes", *(_by_depth(side, "nodes") for side in (base, head)))
    except CannotProfile as error:
        return Profile("", [], f"There is no profile, because {error}.")


def _largest_rises(unit: str, base: Costs, head: Costs) -> Profile:
    costs = [Cost(name, base.get(name, 0), after) for name, after in head.items()]
    costs.sort(key=lambda cost: cost.base - cost.head)
    smallest = MIN_RISE * sum(base.values())
    rises = [cost for cost in costs[:MAX_RISES] if cost.head - cost.base > smallest]
    if not rises:
        note = (
            f"No part's cost rose by {percent(MIN_RISE)} of the total. The cause may be one that "
            "this profile cannot see, such as cache misses, system calls or waiting."
        )
    elif rises[0].name.startswith(UNNAMED):
        note = "To see the names of functions, do not strip the program."
    else:
        note = ""
    return Profile(unit, rises, note)


def _by_depth(side: Side, counter: str) -> Costs:
    key = work_key(side.rows[0])
    for counted in side.run.work:
        if work_key(counted) == key:
            return {f"depth {depth}": n for depth, n in enumerate(getattr(counted, counter))}
    raise CannotProfile("the work could not be counted")


def _seconds_by_function(base: Side, head: Side, runner: JobRunner) -> list[Costs]:
    passes = [[_profile_callable(s, runner) for s in (base, head)] for _ in range(PYTHON_PASSES)]
    return [
        {name: min(one.get(name, 0) for one in of_side) for name in of_side[0]}
        for of_side in zip(*passes, strict=True)
    ]


def _profile_callable(side: Side, runner: JobRunner) -> Costs:
    contestant = side.answer.contestant
    limits = Limits(
        time_s=runner.limits.time_s * PYTHON_TIME_FACTOR, memory_mb=runner.limits.memory_mb
    )
    with null_device(runner.scratch) as output:
        job = make_job(
            side.cell, side.data, contestant, None if side.cell.output == "count" else output
        )
        outcome = runner.measure(contestant, replace(job, work=True), limits)
    if outcome.status != "ok":
        raise CannotProfile(f"the function failed under cProfile: {outcome.note}")
    seconds: Costs = outcome.result["functions"]
    return seconds
