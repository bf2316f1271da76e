"""The types of a config's values: quantities with units, names from a list, and sweeps."""

import re
from collections.abc import Callable, Collection
from decimal import Decimal
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer

from fimine.data.support import Support
from fimine.errors import unknown
from fimine.kinds import ALL_TASKS, KINDS
from fimine.rules.generation.thresholds import parse_confidence

T = TypeVar("T")


def _one_of(what: str, valid: Collection[str]) -> BeforeValidator:
    def check(value: Any) -> Any:
        if not isinstance(value, str) or value not in valid:
            raise ValueError(unknown(what, str(value), valid))
        return value

    return BeforeValidator(check)


def _quantity(units: dict[str, float], example: str) -> Callable[[Any], float]:
    """Return a parser for a positive number with a unit. `units` gives the factor of each."""

    def parse(value: Any) -> float:
        match = re.fullmatch(r"(\d+\.?\d*|\.\d+) *([a-z]*)", str(value).strip().lower())
        if not match or match[2] not in units or not float(match[1]):
            raise ValueError(f"{value!r} is not an amount above zero, such as {example}")
        return float(match[1]) * units[match[2]]

    return parse


def _check_support(value: Any) -> Any:
    if not isinstance(value, int | float | str):
        raise ValueError(f"{value!r} is not a support, such as 50, 0.3 or 30%")
    if value != "auto":
        Support.parse(value)
    return value


def _check_rows(value: Any) -> Any:
    percent = isinstance(value, str) and re.fullmatch(r"(\d+\.?\d*|\.\d+) *%", value)
    if (percent and Decimal(percent[1])) or (type(value) is int and value > 0):
        return value
    raise ValueError(f"{value!r} is not a number of rows, such as 1000 or 25%")


def _check_percentage(value: Any) -> Any:
    parse_percentage(value)
    return value


def parse_percentage(value: object) -> float:
    """Return the fraction. The sign is required, since a bare 0.5 could mean 0.5% or 50%."""
    if not (match := re.fullmatch(r"(\d{1,6}\.?\d*|\.\d+) *%", str(value).strip())):
        raise ValueError(f"{value!r} is not a percentage, such as 5%")
    return float(match[1]) / 100


def _check_commands(value: Any) -> Any:
    """Accept one command, or one for each task."""
    by_task = value if isinstance(value, dict) and value else {ALL_TASKS[0]: value}
    for task, command in by_task.items():
        if task not in ALL_TASKS:
            raise ValueError(unknown("task", str(task), ALL_TASKS))
        if not isinstance(command, str) or not command:
            raise ValueError(f"{command!r} is not a command; write it as one text, in quotes")
    return value


def _check_environment(variables: dict[str, str]) -> dict[str, str]:
    for name, value in variables.items():
        if not (name.isascii() and name.isidentifier()):
            raise ValueError(f"{name!r} cannot be the name of an environment variable")
        if "\0" in value:
            raise ValueError(f"the value of {name} holds a null character")
    return variables


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


_SECONDS_PER_UNIT = {"": 1, "ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600}
_MEGABYTES_PER_UNIT = {
    prefix + suffix: 1024.0**power
    for power, prefix in enumerate("kmgt", -1)
    for suffix in ("", "b", "ib")
}

Seconds = Annotated[float, BeforeValidator(_quantity(_SECONDS_PER_UNIT, "500ms, 60s, 5min or 1h"))]
Megabytes = Annotated[
    float,
    BeforeValidator(_quantity(_MEGABYTES_PER_UNIT, "500MB or 4GB")),
    PlainSerializer(lambda mb: f"{mb:.10g}MB"),
]
Positive = Annotated[int, Field(gt=0)]
Text = Annotated[str, Field(min_length=1)]
Task = Annotated[str, _one_of("task", ALL_TASKS)]
ConfidenceValue = Annotated[float, BeforeValidator(lambda value: float(parse_confidence(value)))]
SupportText = Annotated[Any, AfterValidator(_check_support)]
PercentageText = Annotated[Any, AfterValidator(_check_percentage)]
RowsText = Annotated[Any, AfterValidator(_check_rows)]
OneOrMore = Annotated[list[T], Field(min_length=1), BeforeValidator(as_list)]
Commands = Annotated[str | dict[str, str], BeforeValidator(_check_commands)]
# A value may be a secret, so the config that a run stores has only the names.
Environment = Annotated[dict[str, str], AfterValidator(_check_environment), PlainSerializer(sorted)]
Cores = OneOrMore[Annotated[int, Field(ge=0)]]
RoundingName = _one_of("rounding", ("nearest", "up", "down"))
OmissionName = _one_of("convention", ("in_every_row",))
OutputName = _one_of("output", ("discard", "file", "count"))
ProcessorName = _one_of("processor", ("avx2", "sse4"))
InterfaceName = _one_of("interface", ("count", "count_by_length", "digest", "iterate", "to_frame"))
KindName = _one_of("kind", KINDS)
