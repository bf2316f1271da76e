"""Words for one result in which a wrong answer differs from the right one."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Any

from fimine.data.names import Names
from fimine.sinks.answers import TextResult

MAX_TOKEN_CHARACTERS, MAX_SIDE_CHARACTERS = 50, 200


def describe_difference(
    actual: list[TextResult], expected: list[TextResult], names: Names | None, divider: str
) -> str:
    """Such as "it lacks {a b} with support 3". `names` are the user's names for the ids."""
    extra, missing = Counter(actual) - Counter(expected), Counter(expected) - Counter(actual)
    if not (extra or missing):
        return "its answer changes from run to run"
    result = min(extra or missing, key=_simplest_first)
    verb = "lacks" if not extra else "repeats" if result in expected else "should not list"
    return f"it {verb} {_format_result(result, names, divider)}"


def _simplest_first(result: TextResult) -> tuple[int, list[list[str]]]:
    *sides, _ = result
    return sum(map(len, sides)), [sorted(side) for side in sides]


def _format_result(result: TextResult, names: Names | None, divider: str) -> str:
    """Write a result as `{a b} with support 3` or `{a b} | {x}`."""
    *sides, support = result
    side_names = cycle(names.sides if names else [[]])  # Both sides of a rule have the same names.
    text = f" {divider} ".join(map(_format_side, sides, side_names))
    return text if support is None else f"{text} with support {support}"


def _format_side(tokens: Iterable[str], names: Sequence[Any]) -> str:
    """Replace each id by its name. The tokens are a contestant's output, and may be any text."""
    shortened = (token[:MAX_TOKEN_CHARACTERS] for token in tokens)
    text = " ".join(
        str(names[int(token)]) if token.isdecimal() and int(token) < len(names) else token
        for token in sorted(shortened, key=lambda token: (len(token), token))
    )
    return f"{{{text[:MAX_SIDE_CHARACTERS]}}}"
