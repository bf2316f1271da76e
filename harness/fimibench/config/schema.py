"""The keys of a config, and the checks that need nothing but the config itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from fimibench.config.document import Document
from fimibench.config.values import (
    InterfaceName,
    KindName,
    Megabytes,
    OutputName,
    Positive,
    ProcessorName,
    RowsText,
    Seconds,
    Several,
    SupportText,
    Task,
    Text,
)
from fimibench.store import Kind, Output
from fimine import InputError
from fimine.errors import unknown
from fimine.readers.tables.options import ReadOptions


@dataclass(frozen=True)
class Origin:
    """Where a section was written. Its paths are relative to that file."""

    document: Document
    keys: tuple[str | int, ...]

    def error(self, message: str, *keys: str) -> InputError:
        return self.document.error([*self.keys, *keys], message)

    @contextmanager
    def blamed(self, *keys: str) -> Iterator[None]:
        """Put the file, line and key before any bad input that is met inside."""
        try:
            yield
        except InputError as error:
            raise self.error(str(error), *keys) from None


class Section(BaseModel):
    """A mapping in a config."""

    model_config = ConfigDict(coerce_numbers_to_str=True, extra="allow")

    _origin: Origin

    @property
    def origin(self) -> Origin:
        return self._origin

    def place(self, origin: Origin) -> None:
        """Tell this section and those within it where they stand, and check their keys."""
        self._origin = origin
        self.check()
        for key in type(self).model_fields:
            value = getattr(self, key)
            if isinstance(value, Section):
                value.place(Origin(origin.document, (*origin.keys, key)))
            elif isinstance(value, list) and all(isinstance(part, Section) for part in value):
                for index, part in enumerate(value):
                    part.place(Origin(origin.document, (*origin.keys, key, index)))

    def check(self) -> None:
        for key in self.model_extra or {}:
            raise self.origin.error(unknown("key", key, list(type(self).model_fields)), key)

    def _given(self, *keys: str) -> list[str]:
        return [key for key in keys if getattr(self, key) is not None]


class MinerEntry(Section):
    """A contestant: a built-in miner or peer by name, a command, or a Python callable."""

    miner: Text | None = None
    command: Text | None = None
    callable: Text | None = None
    label: Text | None = None
    options: dict[str, Any] = {}
    interface: Annotated[str, InterfaceName] | None = None
    processor: Annotated[str, ProcessorName] | None = None
    python: Text | None = None
    tasks: Several[Task] | None = None
    kind: Annotated[Kind, KindName] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"miner": value} if isinstance(value, str) else value

    @property
    def title(self) -> str:
        options = [f"{key}={str(value).lower()}" for key, value in self.options.items()]
        words = [self.miner or self.callable, *options, self.interface, self.processor]
        return self.label or " ".join(filter(None, words))

    def check(self) -> None:
        super().check()
        if len(self._given("miner", "command", "callable")) != 1:
            raise self.origin.error("give exactly one of 'miner', 'command' and 'callable'")
        if self.command and not self.label:
            raise self.origin.error("a command needs a 'label'")
        if self.options and not self.miner:
            raise self.origin.error("only a built-in miner takes options", "options")
        if self.interface and not self.miner:
            raise self.origin.error("only a built-in miner has interfaces", "interface")
        if self.processor and not self.miner:
            raise self.origin.error("only a built-in miner is compiled here", "processor")
        if self.python and not self.callable:
            raise self.origin.error("only a callable takes an interpreter", "python")


class DatasetEntry(Section):
    """A dataset with its sweeps. Further keys are for its generator, or say how to read `path`."""

    name: Text | None = None
    path: Text | None = None
    graph: Text | None = None
    generate: Text | None = None
    supports: Several[SupportText] | None = None
    rows: Several[RowsText] | None = None
    tasks: Several[Task] | None = None
    miners: Several[MinerEntry] | None = None
    threads: Several[Positive] | None = None
    output: Annotated[Output, OutputName] | None = None
    baseline: Text | None = None
    factor: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value

    def check(self) -> None:
        if self.path:
            self._check_reading(self.model_extra or {})
        elif not self.generate:
            super().check()
        sources = self._given("path", "graph", "generate")
        if len(sources) > 1 or not (sources or self.name):
            raise self.origin.error("give one of 'name', 'path', 'graph' and 'generate'")
        if self.supports and "auto" in self.supports and len(self.supports) > 1:
            raise self.origin.error("'auto' cannot be mixed with other supports", "supports")
        if self.baseline and not self.factor:
            raise self.origin.error("an entry's baseline needs a 'factor'", "baseline")

    def _check_reading(self, options: dict[str, Any]) -> None:
        for key in options:
            if key not in ReadOptions._fields:
                valid = [*type(self).model_fields, *ReadOptions._fields]
                raise self.origin.error(unknown("key", key, valid), key)
        with self.origin.blamed():
            ReadOptions.parse(**options)


class LimitsSection(Section):
    time: Seconds | None = None
    memory: Megabytes | None = None


class Config(Section):
    """A whole config."""

    name: Text | None = None
    extends: Text | None = None
    build: Text | None = None
    datasets: Several[DatasetEntry] = []
    tasks: Several[Task] | None = None
    miners: Several[MinerEntry] = []
    threads: Several[Positive] = [1]
    output: Annotated[Output, OutputName] = "discard"
    repeats: Positive = 3
    limits: LimitsSection = LimitsSection.model_construct()
    counters: bool = False
    baseline: Text | None = None
    report: dict[str, Any] = {}

    @classmethod
    def parse(cls, document: Document) -> Self:
        with explained(Origin(document, ())):
            config = cls.model_validate(document.content)
        config.place(Origin(document, ()))
        return config


@contextmanager
def explained(origin: Origin, keys: list[str] | None = None) -> Iterator[None]:
    """Reword pydantic's first complaint as one line. `keys` are the valid ones of the section."""
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        if first["type"] == "value_error":
            message = str(first["ctx"]["error"])
        elif first["type"] == "extra_forbidden":
            message = unknown("key", str(first["loc"][-1]), keys or [])
        elif first["type"] == "too_short":
            message = "the list is empty"
        elif first["type"] == "model_type":
            message = f"expected keys and values, not {first['input']!r:.60}"
        else:
            message = f"{first['msg'].removeprefix('Input ')}, not {first['input']!r:.60}"
        raise origin.document.error([*origin.keys, *first["loc"]], message) from None
