"""The `report:` section of a config."""

import re
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from fimine.errors import unknown

Measure = Literal["job_s", "process_s", "cpu_s"]
Memory = Literal["job_mb", "peak_mb"]
Format = Literal["svg", "pdf", "png"]
Size = Literal["screen", "column", "page"]
Extra = Literal["per_result", "lcm03", "fimi04"]
# matplotlib's filled markers. A failure is drawn as the same shape, hollow.
Marker = Literal["o", "s", "^", "D", "v", "P", "X", "<", ">", "*", "h", "p", "d", "H"]

PLACEHOLDER = re.compile(r"\{(\w+)\}")
TITLE_PLACEHOLDERS = ("dataset", "task", "details")


class MinerStyle(BaseModel):
    """How one miner appears in figures and tables."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    name: str | None = Field(default=None, min_length=1)
    color: str | None = None
    marker: Marker | None = None
    note: str | None = None  # It replaces the note in legends, such as "fimine".

    @field_validator("color")
    @classmethod
    def _check_color(cls, color: str | None) -> str:
        from matplotlib.colors import is_color_like

        if color is None or not is_color_like(color):
            raise ValueError('expected a colour such as red, or "#d55e00" with the quotes')
        return color


class ReportSettings(BaseModel):
    """What a report shows, and how. docs/reports.md describes each key."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    # Their defaults depend on the contestants; see `analysis.rules`.
    measure: Measure | None = None
    memory: Memory | None = None
    miners: list[str] | None = Field(default=None, min_length=1)
    datasets: list[str] | None = Field(default=None, min_length=1)
    tasks: list[str] | None = Field(default=None, min_length=1)
    focus: str | None = None
    formats: list[Format] = ["svg"]
    size: Size = "screen"
    extras: list[Extra] = []
    style: dict[str, MinerStyle] = {}
    titles: bool | str = True
    legend_notes: bool = True
    font: str | None = Field(default=None, min_length=1)
    font_size: float | None = Field(default=None, ge=4, le=24)

    @field_validator("titles")
    @classmethod
    def _check_placeholders(cls, titles: bool | str) -> bool | str:
        for name in PLACEHOLDER.findall(str(titles)):
            if name not in TITLE_PLACEHOLDERS:
                raise ValueError(unknown("placeholder", name, TITLE_PLACEHOLDERS))
        return titles
