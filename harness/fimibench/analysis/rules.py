"""The rule of a comparison: which time and which memory are compared."""

from collections.abc import Iterable
from typing import NamedTuple

from fimibench.analysis.runs import Measurement


class Rule(NamedTuple):
    measure: str
    memory: str


JOB = Rule("job_s", "job_mb")
WHOLE_PROCESS = Rule("process_s", "peak_mb")  # The rule of the FIMI competitions.
# For each measure of time, the one with which a report checks whether its winner depends on it.
OTHER_MEASURE = {"job_s": "process_s", "process_s": "job_s", "cpu_s": "process_s"}


def choose_rule(
    measurements: Iterable[Measurement], measure: str | None = None, memory: str | None = None
) -> Rule:
    """Return the given measures, and the default for each one that is not given.

    A program always pays for its start-up. So if one takes part, everyone is measured as a whole
    process.
    """
    default = WHOLE_PROCESS if any(row["is_program"] for row in measurements) else JOB
    return Rule(measure or default.measure, memory or default.memory)
