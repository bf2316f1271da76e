"""The names of the formats that results are written in."""

from fimine.errors import InputError, unknown
from fimine.files import strip_compression

FORMATS = ("fimi", "csv", "jsonl")


def resolve_format(format: str | None, path: str) -> str:
    """`format`, or else the one that `path` ends in, or else "fimi"."""
    if format is None:
        return next(
            (name for name in FORMATS if strip_compression(path).endswith(f".{name}")), "fimi"
        )
    if format not in FORMATS:
        raise InputError(unknown("format", format, FORMATS))
    return format
