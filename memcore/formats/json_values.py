"""Text to JSON values: one, or one after another as in JSONL."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from memcore.formats.context import Context
from memcore.formats.document import Node
from memcore.model.errors import InputError

NOT_SPACE = re.compile(r"[^\s\ufeff]")
LOOKS_LIKE_JSON = re.compile(r"""[\s\ufeff]*(?:\{|"\{\s*\\|\[\s*(?:[\[\]{"]|$)|```(?:json\w*)?\s*[\[{]|//|/\*)""")
MAY_END_A_NUMBER = re.compile(r"(?<=\d)(?:\.|[eE][+-]?)?")
"""A chunk that ends so may have cut a number short, and its first digits would pass for the whole."""
CHUNK = 2**20
# Pasted text often has real line breaks inside its strings, and pandas writes NaN for a missing value.
DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


def parse(text: str, name: str, context: Context) -> list[Node]:
    values = []
    line, counted, position = 1, 0, 0
    while found := NOT_SPACE.search(text, position):
        line += text.count("\n", counted, found.start())
        counted = found.start()
        try:
            value, position = _decode(text, found.start(), f"{name}, line {line}")
        except json.JSONDecodeError as error:
            raise InputError(f"{name}, line {error.lineno}, column {error.colno}: {_cause(error)}") from None
        values.append((line, value))
    return [Node(value, f"{name}, line {line}" if len(values) > 1 else name, context=context) for line, value in values]


class Stream:
    """The items of one long list, or the lines of JSONL, with only one in memory at a time."""

    def __init__(self, file: TextIO, name: str, context: Context, chunk: int = CHUNK) -> None:
        self._file, self._name, self._context, self._chunk = file, name, context, chunk
        self._text, self._position, self._line = "", 0, 1

    def __iter__(self) -> Iterator[Node]:
        if self._take("[") and not self._take("]"):
            yield self._value()
            while self._take(","):
                yield self._value()
            if not self._take("]"):
                raise InputError(f"{self._name}, line {self._line}: the list is not closed. Was the file cut off?")
        while self._peek():
            yield self._value()

    def _value(self) -> Node:
        self._peek()
        place = f"{self._name}, line {self._line}"
        while True:
            try:
                value, end = _decode(self._text, self._position, place)
            except json.JSONDecodeError as error:
                may_go_on = len(self._text) - error.pos < CHUNK or error.msg.startswith("Unterminated")
                if not (may_go_on and self._read_more()):
                    self._move_to(error.pos)
                    raise InputError(f"{self._name}, line {self._line}: {_cause(error)}") from None
            else:
                if not (MAY_END_A_NUMBER.fullmatch(self._text, end) and self._read_more()):
                    self._move_to(end)
                    return Node(value, place, context=self._context)

    def _take(self, character: str) -> bool:
        if is_next := self._peek() == character:
            self._position += 1
        return is_next

    def _peek(self) -> str:
        while not (found := NOT_SPACE.search(self._text, self._position)):
            if not self._read_more():
                return ""
        self._move_to(found.start())
        return found[0]

    def _move_to(self, position: int) -> None:
        self._line += self._text.count("\n", self._position, position)
        self._position = position

    def _read_more(self) -> bool:
        """As much again as is waiting, so that a long value is not parsed over and over."""
        if more := self._file.read(max(self._chunk, len(self._text) - self._position)):
            self._text, self._position = self._text[self._position :] + more, 0
        return bool(more)


def _decode(text: str, start: int, place: str) -> tuple[Any, int]:
    try:
        return DECODER.raw_decode(text, start)
    except json.JSONDecodeError:
        raise
    except (RecursionError, ValueError):
        raise InputError(f"{place}: the JSON is nested too deeply, or a number is too long") from None


def _cause(error: json.JSONDecodeError) -> str:
    rest = error.doc[error.pos :].lstrip()
    if error.msg.startswith("Unterminated") or not rest:
        return "the file ends too soon. Was it cut off?"
    if rest.startswith(("//", "/*", "#")):
        return "JSON allows no comments"
    if rest[0] in "]}" and error.doc[: error.pos].rstrip().endswith(","):
        return "JSON allows no comma before a closing bracket"
    return f"this is not JSON ({error.msg})"


def by_rows(value: object) -> object:
    """pandas writes a table as an object of columns, each by the rows' numbers. Any other value stays as it is."""
    if not isinstance(value, dict) or len(value) < 2 or not all(isinstance(column, dict) for column in value.values()):
        return value
    rows = next(iter(value.values())).keys()
    if not rows or not all(map(str.isdigit, rows)) or any(column.keys() != rows for column in value.values()):
        return value
    return [{name: column[row] for name, column in value.items()} for row in rows]
