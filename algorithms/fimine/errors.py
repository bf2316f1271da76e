"""The errors that bad input raises, and helpers that word their messages."""

from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from typing import Any


class InputError(ValueError):
    """Bad input or usage. The text names the cause and, where there is one, the way out."""


class TooLarge(InputError, MemoryError):
    """The results that were asked for at once would not fit in memory."""


class OptionsNeeded(InputError):
    """Data that cannot be read until the user says more. The text lists the options to give.

    `choices` maps a case to the keywords for it, which the public `function` takes.
    """

    def __init__(
        self,
        cause: str,
        choices: Mapping[str, Mapping[str, Any]],
        function: str = "read_transactions",
    ) -> None:
        super().__init__(cause, choices, function)
        self.cause, self.choices, self.function = cause, choices, function

    def explain(self, describe: Callable[[Mapping[str, Any]], str]) -> str:
        """The message, with each choice as `describe` words it for the interface in use."""
        lines = (f"\n  {case}:\n    {describe(options)}" for case, options in self.choices.items())
        return self.cause + "".join(lines)

    def __str__(self) -> str:
        def call(options: Mapping[str, Any]) -> str:
            keywords = (f"{name}={value!r}" for name, value in options.items())
            return f"fimine.{self.function}(data, {', '.join(keywords)})"

        return self.explain(call)


def check_integer(what: str, value: int, minimum: int) -> int:
    """Return `value` if it is an integer from `minimum` up, and else raise an `InputError`."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < minimum:
        raise InputError(f"{what} must be a whole number from {minimum} up, not {value!r}")
    return int(value)


def import_extra(module: str, extra: str, purpose: str) -> Any:
    """Import a module that only an extra installs. If it is missing, the error names the extra."""
    try:
        return import_module(module)
    except ModuleNotFoundError:
        raise InputError(
            f"{purpose} needs the package {module.partition('.')[0]}; "
            f'install fimibench with the extra {extra}, as `pip install ".[{extra}]"` in its folder'
        ) from None


def unknown(what: str, name: object, valid: Iterable[str]) -> str:
    """Say that `name` is none of `valid`, and which of them may have been meant.

    >>> unknown("task", "close", ["all", "closed"])
    "unknown task 'close'; did you mean 'closed'? The choices are all, closed"
    """
    from difflib import get_close_matches

    choices = list(valid)
    nearest = get_close_matches(str(name).lower(), choices, n=1)
    hint = f"; did you mean {nearest[0]!r}?" if nearest else "."
    listed = f"The choices are {', '.join(choices)}" if choices else "There is none to choose"
    return f"unknown {what} {name!r}{hint} {listed}"
