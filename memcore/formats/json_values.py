"""Parses text that holds one JSON value, or one after another as in JSONL."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any, TextIO

import ijson

from memcore.formats.context import Context
from memcore.formats.document import Node
from memcore.model.errors import InputError

NOT_SPACE = re.compile(r"[^\s\ufeff]")
LOOKS_LIKE_JSON = re.compile(r"""[\s\ufeff]*(?:\{|"\{\s*\\|\[\s*(?:[\[\]{"]|$)|```(?:json\w*)?\s*[\[{]|//|/\*)""")
# In JSON text: an escaped backslash, both halves of a surrogate pair, or (captured) one half alone.
SURROGATE = re.compile(r"\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(ud[89a-f][\da-f]{2}))", re.IGNORECASE)
DEPTH_CHANGES = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
MAX_STREAMED_DEPTH = 200
CHUNK = 2**16
CUT_OFF = "the file ends too soon. Was it cut off?"
# Pasted text often has real line breaks inside its strings, and pandas writes NaN for a missing value.
DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


def parse(text: str, name: str, context: Context) -> list[Node]:
    nodes = [Node(value, f"{name}, line {line}", context=context) for line, value in _parse_with_json(text, name)]
    return [replace(nodes[0], origin=name)] if len(nodes) == 1 else nodes


def stream(file: TextIO, name: str, context: Context) -> Iterator[Node]:
    """Yields the items of one long list, or the lines of JSONL, with only one in memory at a time.

    ijson refuses NaN, raw line breaks in strings and integers over 64 bits, and its errors give no line number. So
    if it fails, the whole text is loaded for the standard parser, which reads the rest or says what is wrong.
    """
    count = 0
    try:
        for count, value in enumerate(_parse_with_ijson(file), 1):
            yield Node(value, f"{name}, record {count}", context=context)
    except ijson.JSONError as error:
        if count and "premature EOF" in str(error):
            raise InputError(f"{name}, record {count + 1}: {CUT_OFF}") from None
        file.seek(0)
        values = (value for _, value in _parse_with_json(file.read(), name))
        first: Any = next(values, [])
        records = enumerate(chain(first if isinstance(first, list) else [first], values), 1)
        for number, value in islice(records, count, None):
            yield Node(value, f"{name}, record {number}", context=context)


def _parse_with_ijson(file: TextIO) -> Iterator[Any]:
    """`ijson.items` would be shorter, but it puts no limit on nesting."""
    events = ijson.basic_parse(ijson.from_iter(_utf8_chunks(file)), use_float=True, multiple_values=True)
    builder, depth = ijson.ObjectBuilder(), 0
    for position, (event, value) in enumerate(events):
        if (position == 0 and event == "start_array") or (depth == 0 and event == "end_array"):
            continue  # the brackets of the outer list
        builder.event(event, value)
        depth += DEPTH_CHANGES.get(event, 0)
        if depth > MAX_STREAMED_DEPTH:
            raise ijson.JSONError("nested too deeply")
        if depth == 0:
            yield builder.value


def _utf8_chunks(file: TextIO) -> Iterator[bytes]:
    """Replaces any lone half of a surrogate pair, as a cut emoji leaves: ijson would merge it with what follows."""
    while text := file.read(CHUNK):
        while "\\" in text[-6:] and (more := file.read(CHUNK)):  # never stop inside an escape, or a pair of them
            text += more
        yield SURROGATE.sub(lambda found: "\ufffd" if found[1] else found[0], text).encode()


def _parse_with_json(text: str, name: str) -> Iterator[tuple[int, Any]]:
    """Yields each top-level value with the number of its first line."""
    line, counted, position = 1, 0, 0
    while found := NOT_SPACE.search(text, position):
        line += text.count("\n", counted, found.start())
        counted = found.start()
        try:
            value, position = DECODER.raw_decode(text, found.start())
        except json.JSONDecodeError as error:
            raise InputError(f"{name}, line {error.lineno}, column {error.colno}: {_cause(error)}") from None
        except (RecursionError, ValueError):
            raise InputError(f"{name}, line {line}: the JSON is nested too deeply, or a number is too long") from None
        yield line, value


def _cause(error: json.JSONDecodeError) -> str:
    rest = error.doc[error.pos :].lstrip()
    if error.msg.startswith("Unterminated") or not rest:
        return CUT_OFF
    if rest.startswith(("//", "/*", "#")):
        return "JSON allows no comments"
    if rest[0] in "]}" and error.doc[: error.pos].rstrip().endswith(","):
        return "JSON allows no comma before a closing bracket"
    return f"this is not JSON ({error.msg})"


def by_rows(value: object) -> object:
    """Turns a table that pandas wrote as `{column: {row number: cell}}` into rows. Returns any other value as it is."""
    if not isinstance(value, dict) or len(value) < 2 or not all(isinstance(column, dict) for column in value.values()):
        return value
    rows = next(iter(value.values())).keys()
    if not rows or not all(map(str.isdigit, rows)) or any(column.keys() != rows for column in value.values()):
        return value
    return [{name: column[row] for name, column in value.items()} for row in rows]
