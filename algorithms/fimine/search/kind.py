"""What a kind of pattern is. Each kind has one descriptor, and `fimine.kinds` lists them."""

from collections.abc import Callable
from importlib import import_module
from typing import IO, TYPE_CHECKING, Any, NamedTuple, Protocol, Self

from fimine.sinks.shape import ResultShape

if TYPE_CHECKING:
    from fimine.data.names import Names
    from fimine.files import Destination
    from fimine.sinks.answers import Dialect, TextResult
    from fimine.sinks.digest import Digest

TASKS = ("all", "closed", "maximal")  # the tasks of the FIMI competition


class Data(Protocol):
    """What the data of every kind can do once it has been read."""

    @property
    def names(self) -> "Names": ...

    def describe(self) -> dict[str, float]:
        """The size of the data, as the figures that `DataType.figures` names."""

    def numbered(self) -> Self:
        """The same data, with each name replaced by its place in its side of `names`."""

    def write(self, destination: "Destination") -> None:
        """Write the data in the plainest text format of its type."""


class DataType(NamedTuple):
    """What patterns are found in. Several kinds may share one type of data."""

    noun: str  # as in "the file holds no transactions"
    title: str  # of a table that lists such datasets
    config_key: str  # the key that gives such a file in a config
    figures: tuple[str, ...]  # the keys of `Data.describe`; the first is 0 for empty data
    read: Callable[..., Data]  # takes a path, and the keywords in `read_options`
    read_options: tuple[str, ...]
    parse_options: Callable[..., object]  # checks the values of those keywords
    suffix: str  # of the file that `Data.write` makes
    example: str  # a tiny file in that format, for warming up


class Kind(NamedTuple):
    """All that the harness needs to know about one kind of pattern."""

    name: str  # the plural, by which configs, stored runs and miners refer to the kind
    noun: str  # the singular, for axes and tables
    tasks: tuple[str, ...]
    default_task: str
    parameters: tuple[str, ...]  # the thresholds that a search needs, such as "support"
    data: DataType
    shape: ResultShape
    reference_miner: str  # the default miner, with whose answers the others are compared
    # Miners with other methods. The first that can do a task checks a reference that stands alone.
    checking_miners: tuple[str, ...]
    # The public function `fimine.find_<name>`. It takes the data, and as keywords `task`, `miner`,
    # `threads`, `min_<parameter>` for each of the parameters, and the miner's options. It returns
    # a `Results`.
    find: Callable[..., Any]
    # Whether all its built-in miners share code that makes the results, and so confirm each other
    # no more than one miner confirms itself.
    miners_share_code: bool = False

    @property
    def has_support(self) -> bool:
        return "support" in self.parameters

    def digest_of(self, stream: IO[bytes], dialect: "Dialect | None" = None) -> "Digest":
        """Read results of this kind back from their lines of text, and return their digest."""
        from fimine.sinks.answers import digest_of

        return digest_of(stream, self.shape, dialect)

    def bucket_of(
        self,
        stream: IO[bytes],
        index: int,
        limit: int | None = None,
        dialect: "Dialect | None" = None,
    ) -> "list[TextResult]":
        """The results in a stream that fall into one bucket of the digest, up to `limit`."""
        from fimine.sinks.answers import bucket_of

        return bucket_of(stream, index, self.shape, limit, dialect)


def imported_on_use(module: str, function: str) -> Callable[..., Any]:
    """A function whose module is imported at its first call, so that a descriptor stays light."""
    return lambda *arguments, **keywords: getattr(import_module(module), function)(
        *arguments, **keywords
    )
