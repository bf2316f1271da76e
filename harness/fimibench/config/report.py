"""The `report:` section of a config."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Measure = Literal["job_s", "process_s", "cpu_s"]
Memory = Literal["job_mb", "peak_mb"]
Format = Literal["svg", "pdf", "png"]
Size = Literal["screen", "column", "page"]
Extra = Literal["per_result", "lcm03", "fimi04"]


class ReportSettings(BaseModel):
    """What a report shows, and how. docs/reports.md describes each key."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    # Their defaults depend on the contestants; see `analysis.rules`.
    measure: Measure | None = None
    memory: Memory | None = None
    miners: list[str] | None = Field(default=None, min_length=1)
    formats: list[Format] = ["svg"]
    size: Size = "screen"
    extras: list[Extra] = []
