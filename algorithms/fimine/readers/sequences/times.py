"""Putting the times of a table in order. They are numbers, dates, or text that spells either."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fimine.errors import InputError, OptionsNeeded

_NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?"
_DAY_AND_CLOCK = re.compile(r"(?s)(.*?)[\sT,]*((?<!\d)\d\d?:\d\d.*)?")
_ORDERS = ("%d-%m-%Y", "%m-%d-%Y", "%Y-%m-%d", "%d-%m-%y", "%m-%d-%y", "%y-%m-%d")
_DAY_FORMATS = (
    *(order.replace("-", mark) for mark in "-/." for order in _ORDERS),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y"),
    *("%Y-%m", "%Y/%m", "%m/%Y", "%m-%Y", "%b %Y", "%B %Y", ""),
)
_CLOCK_FORMATS = tuple(
    f"{hour}:%M{seconds}{suffix}"
    for hour, suffixes in (("%H", ("", "%z", " %z", " UTC")), ("%I", (" %p", "%p")))
    for suffix in suffixes
    for seconds in (":%S", "", ":%S.%f")
)


def rank_times(values: Sequence[Any], time_format: str | None) -> NDArray[np.int64]:
    """The place of each value in the order of time. Values that mean the same have one place.

    >>> rank_times(["21-07-2015", "05-01-2016", "5-1-2016", "19-09-2015"], None).tolist()
    [0, 2, 2, 1]
    """
    texts = [
        str(v).strip() for v in values if isinstance(v, str) or (time_format and type(v) is int)
    ]
    if len(texts) == len(values):
        times = _parse(texts, time_format)
    else:
        times = [datetime.combine(v, time()) if type(v) is date else v for v in values]
    try:
        order = sorted(range(len(times)), key=times.__getitem__)
    except TypeError as error:
        raise InputError(
            f"the times cannot be put in order ({error}); write them all in one way"
        ) from None
    ranks = np.zeros(len(times), np.int64)
    ranks[order[1:]] = np.cumsum([times[a] != times[b] for a, b in pairwise(order)])
    return ranks


def _parse(texts: list[str], time_format: str | None) -> list[Any]:
    if time_format:
        return [_parse_as_told(text, time_format) for text in texts]
    if all(map(re.compile(_NUMBER).fullmatch, texts)):
        _refuse_dates_as_numbers(texts)
        return list(map(int if all(map(str.isdecimal, texts)) else Decimal, texts))
    if times := _all_parsed(datetime.fromisoformat, texts):
        return times
    parts = [_DAY_AND_CLOCK.fullmatch(text).groups("") for text in texts]  # type: ignore[union-attr]
    days = _parse_days(texts, [day for day, _ in parts])
    clock_of = cache(_parse_clock)
    return [datetime.combine(days[day], clock_of(clock)) for day, clock in parts]


def _all_parsed(parse: Callable[[str], datetime], texts: Sequence[str]) -> list[datetime] | None:
    try:
        return list(map(parse, texts))
    except ValueError:
        return None


def _parser(format: str) -> Callable[[str], datetime]:
    return lambda text: datetime.strptime(text, format)


def _parse_as_told(text: str, format: str) -> datetime:
    try:
        return datetime.strptime(text, format)
    except (ValueError, re.error) as error:
        raise InputError(f"cannot read the time {text!r:.60} as {format!r}: {error}") from None


def _parse_days(texts: list[str], days: list[str]) -> dict[str, datetime]:
    """Read the dates in the one way that fits them all, or raise an error that asks for it."""
    distinct = list(dict.fromkeys(days))
    readings = {f: _all_parsed(_parser(f), distinct) for f in _DAY_FORMATS}
    fitting = {format: dates for format, dates in readings.items() if dates}
    if not fitting:
        usual = next((f for f in _DAY_FORMATS if _all_parsed(_parser(f), distinct[:1])), None)
        odd = next(
            day for day in distinct if usual is None or not _all_parsed(_parser(usual), [day])
        )
        raise _format_needed(texts[days.index(odd)])
    first, *others = fitting.values()
    for index, day in enumerate(distinct):
        if any(dates[index] != first[index] for dates in others):
            text = texts[days.index(day)]
            raise OptionsNeeded(
                f"the date {text!r} can be read in several ways; say which format the times have",
                {
                    f"it is {dates[index]:%d %B %Y}": {"time_format": _with_clock(format, text)}
                    for format, dates in fitting.items()
                },
            )
    return dict(zip(distinct, first, strict=True))


def _with_clock(day_format: str, text: str) -> str:
    """The format of the whole of `text`, which may have a time of day after its date."""
    formats = (f"{day_format}{gap}{clock}" for gap in (" ", "T", ", ") for clock in _CLOCK_FORMATS)
    return next((format for format in formats if _all_parsed(_parser(format), [text])), day_format)


def _parse_clock(text: str) -> time:
    with suppress(ValueError):
        return time.fromisoformat(text or "00:00")
    for format in _CLOCK_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(text, format).timetz()
    raise _format_needed(text)


def _format_needed(text: str) -> OptionsNeeded:
    return OptionsNeeded(
        f"the times are not all numbers, or dates in one known format; one is {text!r:.60}",
        {"give their format as for strptime, such as": {"time_format": "%d/%m/%Y %H:%M"}},
    )


def _refuse_dates_as_numbers(texts: list[str]) -> None:
    """Raise an error for dates such as 21072015, whose order as numbers would be wrong."""
    if all(re.fullmatch(r"[0-3]?\d[0-3]\d(19[5-9]|20[0-9])\d", text) for text in texts):
        formats = [f for f in ("%d%m%Y", "%m%d%Y") if _all_parsed(_parser(f), texts)]
        if formats and not _all_parsed(_parser("%Y%m%d"), texts):
            raise OptionsNeeded(
                f"the times, such as {texts[0]}, seem to be dates that end in the year",
                {f"they have the format {f}": {"time_format": f} for f in formats},
            )
