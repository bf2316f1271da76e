"""The keys of a config, and the checks that need nothing but the config itself."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePath
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    StrictBool,
    ValidationError,
    create_model,
    model_validator,
)

from fimibench.config.document import Document
from fimibench.config.values import (
    Commands,
    ConfidenceValue,
    Cores,
    Environment,
    InterfaceName,
    KindName,
    Megabytes,
    OmissionName,
    OneOrMore,
    OutputName,
    PercentageText,
    Positive,
    ProcessorName,
    RoundingName,
    RowsText,
    Seconds,
    SupportText,
    Task,
    Text,
    as_list,
)
from fimibench.store import Output
from fimine import InputError
from fimine.errors import unknown
from fimine.kinds import ALL_TASKS, KINDS
from fimine.search.kind import Kind

# The key that names a file, such as `path` or `graph`, says which kind of pattern is searched for.
# Where kinds share a type of data, it is the first, unless further thresholds ask for another.
KIND_BY_FILE_KEY = {
    kind.data.config_key: next(first for first in KINDS.values() if first.data is kind.data)
    for kind in KINDS.values()
}
# A contestant has exactly one of these keys. Each is listed with the further keys that only some
# types of contestant take.
KEYS_BY_TYPE = {
    "miner": ("options", "interface", "processor", "module"),
    "program": ("path", "version", "rounding", "omits"),
    "command": ("options", "version", "stdin", "rounding", "omits"),
    "callable": ("options", "version", "python", "omits"),
}


@dataclass(frozen=True)
class Origin:
    """The file and the keys under which a section was written. Paths are relative to that file."""

    document: Document
    keys: tuple[str | int, ...]

    def error(self, message: str, *keys: str) -> InputError:
        return self.document.error([*self.keys, *keys], message)

    @contextmanager
    def locating_errors(self, *keys: str) -> Iterator[None]:
        """Put the file, line and key in front of any `InputError` that the block raises."""
        try:
            yield
        except InputError as error:
            raise self.error(str(error), *keys) from None


class Section(BaseModel):
    """A mapping in a config, which knows its `origin` so that errors can name its line."""

    model_config = ConfigDict(coerce_numbers_to_str=True, extra="allow")

    _origin: Origin

    @property
    def origin(self) -> Origin:
        return self._origin

    def set_origin(self, origin: Origin) -> None:
        """Record where this section and those within it were written, and check their keys."""
        self._origin = origin
        self.check()
        for key in type(self).model_fields:
            value = getattr(self, key)
            if isinstance(value, Section):
                value.set_origin(Origin(origin.document, (*origin.keys, key)))
            elif isinstance(value, list) and all(isinstance(part, Section) for part in value):
                for index, part in enumerate(value):
                    part.set_origin(Origin(origin.document, (*origin.keys, key, index)))

    def check(self) -> None:
        """Refuse unknown keys. Subclasses also refuse keys that do not go together."""
        for key in self.model_extra or {}:
            raise self.origin.error(unknown("key", key, list(type(self).model_fields)), key)

    def _given(self, *keys: str) -> list[str]:
        return [key for key in keys if getattr(self, key) is not None]


class MinerSection(Section):
    """A contestant: a built-in miner or peer by name, a known program, a command or a callable."""

    miner: Text | None = None
    program: Text | None = None
    command: Commands | None = None
    callable: Text | None = None
    label: Text | None = None
    tasks: OneOrMore[Task] | None = None
    kind: Annotated[str, KindName] | None = None
    env: Environment = {}
    cores: Cores | None = None
    options: dict[str, JsonValue] = {}
    interface: Annotated[str, InterfaceName] | None = None
    processor: Annotated[str, ProcessorName] | None = None
    module: Text | None = None
    path: Text | None = None
    version: Text | None = None
    stdin: StrictBool | Text = False
    rounding: Annotated[str, RoundingName] | None = None
    omits: Annotated[str, OmissionName] | None = None
    python: Text | None = None

    _label_of_sweep: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"miner": value} if isinstance(value, str) else value

    @property
    def effective_label(self) -> str:
        """The `label`, or else one that is made of the miner's name and its settings."""
        name = self.module or self.miner or self.callable or PurePath(self.path or "").name
        words = [name, *describe_options(self.options), self.interface, self.processor]
        return self.label or " ".join(filter(None, words)) or str(self.program)

    @property
    def commands(self) -> dict[str, str]:
        """The command for each task that has one."""
        if isinstance(self.command, str):
            return dict.fromkeys(ALL_TASKS, self.command)
        return self.command or {}

    def variant(self, **changes: Any) -> Self:
        """One of the contestants of a sweep. It also answers to the label of the whole sweep."""
        variant = self.model_copy(update=changes)
        variant._label_of_sweep = self.label
        return variant

    def answers_to(self, label: str) -> bool:
        return label in (self.effective_label, self._label_of_sweep)

    def check(self) -> None:
        super().check()
        types = self._given(*KEYS_BY_TYPE)
        if len(types) != 1:
            keys = "'miner', 'program', 'command' and 'callable'"
            raise self.origin.error(f"give exactly one of {keys}")
        for key in type(self).model_fields:
            owners = [repr(name) for name, keys in KEYS_BY_TYPE.items() if key in keys]
            if owners and getattr(self, key) and repr(types[0]) not in owners:
                raise self.origin.error(f"this key goes only with {' or '.join(owners)}", key)
        if self.command and not self.label:
            raise self.origin.error("a command needs a 'label'")
        if self.program and not self.path:
            raise self.origin.error("a program needs the 'path' of its file or folder")


def describe_options(options: Mapping[str, object]) -> list[str]:
    return [f"{key}={format_option(value)}" for key, value in options.items()]


def format_option(value: object) -> str:
    """An option's value as YAML spells it."""
    return value if isinstance(value, str) else json.dumps(value)


_FILE_FIELDS: dict[str, Any] = dict.fromkeys(KIND_BY_FILE_KEY, (Text | None, None))
_FileKeys: Any = create_model("_FileKeys", **_FILE_FIELDS)


class DatasetSection(Section, _FileKeys):  # type: ignore[misc]
    """A dataset with its sweeps. It also has a field for each key in `KIND_BY_FILE_KEY`.

    Any further keys are the parameters of its generator, or the options for reading its file.
    """

    name: Text | None = None
    generate: Text | None = None
    supports: OneOrMore[SupportText] | None = None
    confidences: OneOrMore[ConfidenceValue] | None = None
    rows: OneOrMore[RowsText] | None = None
    tasks: OneOrMore[Task] | None = None
    miners: OneOrMore[MinerSection] | None = None
    threads: OneOrMore[Positive] | None = None
    output: Annotated[Output, OutputName] | None = None
    baseline: Text | None = None
    factor: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    threshold: PercentageText | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value

    @property
    def file_key(self) -> str | None:
        """The key that names this dataset's file, if it has one."""
        return next(iter(self._given(*KIND_BY_FILE_KEY)), None)

    def check(self) -> None:
        if self.file_key:
            self._check_read_options(KIND_BY_FILE_KEY[self.file_key], self.model_extra or {})
        elif not self.generate:
            super().check()
        sources = self._given(*KIND_BY_FILE_KEY, "generate")
        if len(sources) > 1 or not (sources or self.name):
            keys = ", ".join(map(repr, ["name", *KIND_BY_FILE_KEY]))
            raise self.origin.error(f"give one of {keys} and 'generate'")
        if self.supports and "auto" in self.supports and len(self.supports) > 1:
            raise self.origin.error("'auto' cannot be mixed with other supports", "supports")
        if self.baseline and not self.factor:
            raise self.origin.error("a dataset's own 'baseline' needs a 'factor'", "baseline")

    def _check_read_options(self, kind: Kind, options: dict[str, Any]) -> None:
        for key in options:
            if key not in kind.data.read_options:
                valid = [*type(self).model_fields, *kind.data.read_options]
                raise self.origin.error(unknown("key", key, valid), key)
        with self.origin.locating_errors():
            kind.data.parse_options(**options)


class LimitsSection(Section):
    """The limits on each measurement."""

    time: Seconds | None = None
    memory: Megabytes | None = None


class Config(Section):
    """The top level of a config. docs/config.md describes each key."""

    name: Text | None = None
    extends: Text | None = None
    build: Text | None = None
    threshold: PercentageText | None = None
    accept: Annotated[list[Text], BeforeValidator(as_list)] = []
    datasets: OneOrMore[DatasetSection] = []
    tasks: OneOrMore[Task] | None = None
    miners: OneOrMore[MinerSection] = []
    threads: OneOrMore[Positive] = [1]
    output: Annotated[Output, OutputName] = "discard"
    cores: Cores | None = None
    repeats: Positive = 3
    limits: LimitsSection = LimitsSection.model_construct()
    counters: bool = False
    baseline: Text | None = None
    report: dict[str, Any] = {}

    @classmethod
    def parse(cls, document: Document) -> Self:
        with rewording_errors(Origin(document, ())):
            config = cls.model_validate(document.content)
        config.set_origin(Origin(document, ()))
        return config


@contextmanager
def rewording_errors(origin: Origin, keys: list[str] | None = None) -> Iterator[None]:
    """Turn pydantic's first error into a one-line `InputError`. `keys` lists the valid keys."""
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
