"""JSON and JSON Lines, which hold baskets as arrays, or a table in one of pandas' shapes."""

import gc
import json
from typing import Any

from fimine.errors import InputError, OptionsNeeded
from fimine.readers.tables.frames import ColumnsFrame, Reading
from fimine.readers.tables.layouts import from_frame
from fimine.readers.tables.objects import from_collection
from fimine.readers.tables.options import ReadOptions, layout_needed
from fimine.readers.text.decoding import decode
from fimine.readers.text.streams import Source


def read_json(source: Source, options: ReadOptions, n_threads: int) -> Reading:
    """Read a JSON document, or JSON Lines if the options say so or there are several documents."""
    options.refuse(["sheet", "header", "separator"], "JSON")
    text = decode(source, options.encoding, options.skip_lines or 0).utf8.decode()
    # The collector would search the new lists for cycles again and again, and JSON has none.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return _from_document(_parse(text, options.input_format == "jsonl"), options, n_threads)
    except RecursionError:
        raise InputError("the JSON is nested too deeply to hold transactions") from None
    finally:
        if was_collecting:
            gc.enable()


def _parse(text: str, has_lines: bool) -> Any:
    """Return the document, or a list of the documents on the lines."""
    if not has_lines:
        try:
            return json.loads(text)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise _not_json(error.lineno, error) from None
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    filled = [line for line in lines if line.strip()]
    try:
        documents = json.loads(f"[{','.join(filled)}]")  # One call is several times as fast.
        if len(documents) == len(filled):
            return documents
    except json.JSONDecodeError:
        pass
    for number, line in enumerate(lines, 1):
        try:
            json.loads(line.strip() or "0")
        except json.JSONDecodeError as error:
            raise _not_json(number, error) from None
    raise AssertionError("lines that are valid one by one are valid together")


def _not_json(line: int, error: json.JSONDecodeError) -> InputError:
    return OptionsNeeded(
        f"line {line} is not valid JSON at column {error.colno} ({error.msg}); "
        "correct it, or say which format the file has",
        {"it is CSV": {"input_format": "csv"}, "it is FIMI": {"input_format": "fimi"}},
    )


def _from_document(document: Any, options: ReadOptions, n_threads: int) -> Reading:
    if isinstance(document, dict):
        if {"columns", "data"} <= document.keys() <= {"columns", "index", "data", "name"}:
            columns = list(zip(*document["data"], strict=False))
            return from_frame(ColumnsFrame(document["columns"], columns), options, n_threads)
        values = list(document.values())
        if document.keys() == {"schema", "data"}:
            keys = document["schema"].get("primaryKey", [])
            index = ["index"] if keys == ["index"] and "index" not in options.named else []
            document = [{k: row[k] for k in row if k not in index} for row in document["data"]]
        elif len(values) == 1 and _is_list_of(values[0], list | dict):
            document = values[0]  # such as {"baskets": [...]}
        elif _is_list_of(values, dict):
            document = _records_of(document)
    if not isinstance(document, list | dict):
        raise InputError(f"the JSON holds only {document!r:.40}, and not baskets or a table")
    rows = list(document.values()) if isinstance(document, dict) else document
    if not options.layout and len(rows) > 1 and isinstance(rows[0], list):
        length = len(rows[0])
        if all(isinstance(row, list) and len(row) == length for row in rows):
            raise layout_needed(f"every array has {length} values, as in a table")
    return from_collection(document, options, n_threads)


def _is_list_of(value: Any, types: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, types) for v in value)


def _records_of(document: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    """The rows of an object of objects. The keys that are numbers stand for the rows."""
    inner = dict.fromkeys(key for value in document.values() for key in value)
    outer_is_rows, inner_is_rows = (all(map(str.isdecimal, keys)) for keys in (document, inner))
    if outer_is_rows == inner_is_rows:
        raise InputError(
            "the JSON is an object of objects, and it is unclear which keys name the rows; "
            'save it as an array of records, which in pandas is orient="records"'
        )
    if outer_is_rows:
        return list(document.values())
    return [{label: column.get(row) for label, column in document.items()} for row in inner]
