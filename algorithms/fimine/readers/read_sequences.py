"""The public function that reads sequences from a file or an object."""

import logging
import os
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from fimine.data.sequences import Sequences
from fimine.errors import InputError, OptionsNeeded
from fimine.readers.formats import SEQUENCES, named_format, recognise
from fimine.readers.sequences.lines import read_text, renamed
from fimine.readers.sequences.options import LINE_FORMATS, SequenceOptions
from fimine.readers.tables.options import TEXT_OPTIONS
from fimine.readers.text.decoding import clean, peek, rereadable
from fimine.readers.text.streams import Source, about
from fimine.runtime.pool import resolve_threads

logger = logging.getLogger("fimine")

_SAMPLE_BYTES = 1 << 12


def read_sequences(
    data: Any,
    layout: str | None = None,
    *,
    input_format: str | None = None,
    id_column: Hashable | list[Hashable] | None = None,
    time_column: Hashable | None = None,
    item_column: Hashable | None = None,
    quantity_column: Hashable | None = None,
    time_format: str | None = None,
    item_separator: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    comments: bool | None = None,
    skip_lines: int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    threads: int | None = None,
) -> Sequences:
    """Load sequences from a file or an object, so that several searches can use them.

    A file is in SPMF's format (`1 2 -1 3 -1 -2`), or has a sequence on each line and an event in
    each token. In a list of sequences, an event is a list, a tuple or a set, or else one item.
    For a table, whether a file or a frame, `layout` says what a row is:

        long  an item (in `item_column`) of a sequence (in `id_column`) at a time (in `time_column`)
        wide  a sequence, with one event in each field

    Rows with the same id and time make one event. Times are numbers or dates. `time_format` gives
    their format as for `strptime`, and is needed only if the dates could be read in two ways. The
    other options are those of `read_transactions`.

    >>> read_sequences([["tea", ("jam", "toast")], ["tea"]])
    <Sequences: 2 sequences, 3 items>
    """
    if isinstance(data, Sequences):
        return data
    options = SequenceOptions.parse(
        layout=layout,
        input_format=input_format,
        id_column=id_column,
        time_column=time_column,
        item_column=item_column,
        quantity_column=quantity_column,
        time_format=time_format,
        item_separator=item_separator,
        sheet=sheet,
        header=header,
        comments=comments,
        skip_lines=skip_lines,
        separator=separator,
        encoding=encoding,
    )
    if isinstance(data, str | os.PathLike) or callable(getattr(type(data), "read", None)):
        source = rereadable(data)
        with about(source, "read_sequences"):
            return _read_file(source, options, resolve_threads(threads))
    try:
        return _read_object(data, options, resolve_threads(threads))
    except OptionsNeeded as error:
        raise OptionsNeeded(error.cause, error.choices, "read_sequences") from None


def _read_file(source: Source, options: SequenceOptions, n_threads: int) -> Sequences:
    if options.input_format:
        format = named_format(SEQUENCES, options.input_format)
    else:
        shown = recognise(SEQUENCES, peek(source, _SAMPLE_BYTES), str(source))
        format = shown or named_format(SEQUENCES, "csv" if options.layout else "tokens")
    is_text = format.name in (*LINE_FORMATS, "csv")
    if is_text and options.layout != "long":
        return read_text(source, options, n_threads)
    if options.layout == "wide":
        raise InputError(
            f"the layout wide is for CSV files, and this is in the format {format.name}"
        )
    from fimine.readers.sequences.long_tables import from_reading, options_for_events
    from fimine.readers.tables.layouts import count_of

    format = named_format(SEQUENCES, "csv") if is_text else format
    events = options_for_events(options._replace(input_format=format.name))
    reading = format.load()(source, events, n_threads)
    data = from_reading(reading, options.time_format)
    data = renamed(data, [clean(str(name)).strip() for name in data.names])
    logger.log(
        logging.WARNING if reading.warnings else logging.INFO,
        "%s: read %s as %s of %s; the longest sequence has %s (%s)%s",
        source,
        count_of(*reading.amount),
        count_of(data.n_rows, "sequence"),
        count_of(data.n_items, "item"),
        count_of(data.longest, "item"),
        ", ".join(reading.details),
        "".join(f"; {warning}" for warning in reading.warnings),
    )
    return data


def _read_object(data: Any, options: SequenceOptions, n_threads: int) -> Sequences:
    from fimine.readers.sequences.events import from_lists

    options.refuse(["input_format", "sheet", *TEXT_OPTIONS], "data that is in memory")
    is_frame = hasattr(type(data), "columns") or hasattr(type(data), "schema")
    if options.layout == "long" or (is_frame and not options.layout):
        from fimine.readers.sequences.long_tables import from_reading, options_for_events
        from fimine.readers.tables.objects import from_object

        reading = from_object(data, options_for_events(options), n_threads)
        for warning in reading.warnings:
            logger.warning("%s", warning)
        return from_reading(reading, options.time_format)
    options.refuse(["item_separator"], "lists, in which an event can be a list")
    if is_frame:
        import narwhals.stable.v2 as nw

        return from_lists(nw.from_native(data).lazy().collect().iter_rows())
    if not isinstance(data, Iterable) or isinstance(data, bytes | bytearray):
        raise InputError(
            f"cannot read sequences from an object of type {type(data).__name__}; "
            "pass a path, a data frame, or a list of sequences"
        )
    if hasattr(data, "to_pylist"):  # The elements of an Arrow array are not Python's own.
        return from_lists(data.to_pylist())
    return from_lists(data.values() if isinstance(data, Mapping) else data)
