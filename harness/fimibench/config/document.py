"""Loads a YAML file safely, and remembers the line of each key for error messages."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from fimine import InputError

MAX_BYTES = 256 * 1024
MAX_VALUES = 100_000
MAX_DEPTH = 20


class Loader(yaml.SafeLoader):
    """A safe loader that reads integers only as decimals, so that `010` is ten and not eight."""

    def fetch_flow_collection_start(self, TokenClass: Any) -> None:
        """Refuse deeply nested brackets early, because the scanner takes quadratic time on them."""
        if self.flow_level > MAX_DEPTH:
            raise RecursionError
        super().fetch_flow_collection_start(TokenClass)

    def construct_decimal(self, node: yaml.ScalarNode) -> int | str:
        digits = node.value.replace("_", "")
        return int(digits) if digits.lstrip("+-").isdecimal() else str(node.value)


Loader.add_constructor("tag:yaml.org,2002:int", Loader.construct_decimal)


class Document:
    """The `content` of a YAML file.

    `title` names the file in error messages, and `preset` says whether it comes with fimibench.
    """

    def __init__(self, path: Path, title: str, preset: bool) -> None:
        self.title = title
        self.folder = path.absolute().parent
        self.preset = preset
        with path.open("rb") as file:
            text = file.read(MAX_BYTES + 1)
        if len(text) > MAX_BYTES:
            raise InputError(f"{title} is too large for a config: the limit is {MAX_BYTES} bytes")
        try:
            loader = Loader(text)
            self._root = loader.get_single_node()
            if not isinstance(self._root, yaml.MappingNode):
                raise InputError(f"{title} is not a config: it needs keys such as 'datasets:'")
            self._check_nodes(self._root)
            self.content: dict[Any, Any] = loader.construct_document(self._root)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            cause = ", ".join(filter(None, [error.context, error.problem]))
            raise InputError(f"{title}, line {line}: not valid YAML: {cause}") from None
        except yaml.reader.ReaderError as error:
            raise InputError(f"{title} is not UTF-8 text: {error.reason}") from None
        except RecursionError:
            raise InputError(f"{title} is nested deeper than {MAX_DEPTH} levels") from None
        except InputError:
            raise
        except ValueError as error:
            raise InputError(f"{title}: not valid YAML: {error}") from None

    def error(self, keys: Sequence[str | int], message: str) -> InputError:
        """Return an error with the line of the value that `keys` lead to, or of its parent."""
        node: Any = self._root
        line = node.start_mark.line
        for key in keys:
            if isinstance(node, yaml.MappingNode):
                for name, value in node.value:
                    if name.value == str(key):
                        node, line = value, name.start_mark.line
            elif isinstance(node, yaml.SequenceNode) and key in range(len(node.value)):
                node = node.value[key]
                line = node.start_mark.line
        path = ".".join(key for key in keys if isinstance(key, str))
        where = f"{self.title}, line {line + 1}"
        return InputError(": ".join(filter(None, [where, path, message])))

    def _check_nodes(self, root: yaml.Node) -> None:
        """Refuse repeated keys, and aliases that expand beyond the limits."""
        stack, values = [(root, 0)], 0
        while stack:
            node, depth = stack.pop()
            if isinstance(node, yaml.ScalarNode):
                continue
            children = node.value
            if isinstance(node, yaml.MappingNode):
                self._check_keys(node)
                children = [child for pair in node.value for child in pair]
            values += len(children)
            if values > MAX_VALUES or depth > MAX_DEPTH:
                raise InputError(
                    f"{self.title} is too large with its aliases written out: "
                    f"the limits are {MAX_VALUES:,} values and {MAX_DEPTH} levels"
                )
            stack += [(child, depth + 1) for child in children]

    def _check_keys(self, mapping: yaml.MappingNode) -> None:
        lines: dict[str, int] = {}
        for key, _ in mapping.value:
            if not isinstance(key, yaml.ScalarNode):
                continue
            line = key.start_mark.line + 1
            if key.value in lines:
                raise InputError(
                    f"{self.title}, line {line}: the key '{key.value}' is already given on "
                    f"line {lines[key.value]}; merge the two"
                )
            lines[key.value] = line
