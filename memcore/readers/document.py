"""Bytes to JSON values that know where in their file they are."""

import codecs
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from dateutil import parser as dates

from memcore.model.errors import InputError

# UTF-32's marks come first, because one of them starts with UTF-16's.
BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
LONE_SURROGATE = re.compile("[\ud800-\udfff]")
NOT_SPACE = re.compile(r"[^\s\ufeff]")
FENCE = re.compile(r"(?P<space>\s*)```\w*")
EARLIEST_YEAR, LATEST_YEAR = 1000, 9000
# As seconds this is in the year 5138, so a larger number counts milliseconds.
LARGEST_EPOCH_SECONDS = 1e11


@dataclass(frozen=True)
class Node:
    """A JSON value and its place. Reading it as the wrong type raises an error that names the place."""

    value: Any
    origin: str
    path: str = ""

    def error(self, cause: str) -> InputError:
        return InputError(f"{', '.join(filter(None, (self.origin, self.path)))}: {cause}")

    def has(self, key: str) -> bool:
        return isinstance(self.value, dict) and self.value.get(key) is not None

    def get(self, *keys: str) -> "Node | None":
        """The first of `keys` that is present and not null."""
        if not isinstance(self.value, dict):
            raise self._not("an object")
        key = next(filter(self.has, keys), None)
        return None if key is None else Node(self.value[key], self.origin, f"{self.path}.{key}".lstrip("."))

    def __getitem__(self, key: str) -> "Node":
        if (node := self.get(key)) is None:
            raise self.error(f'"{key}" is missing')
        return node

    def fields(self) -> dict[str, "Node"]:
        self.get()
        return {key: self[key] for key in self.value if self.has(key)}

    def items(self, key: str | None = None) -> list["Node"]:
        """The items of this list, or of the optional list at `key`. One that knows its place keeps it."""
        if key is not None:
            return node.items() if (node := self.get(key)) else []
        if not isinstance(self.value, list):
            raise self._not("a list")
        return [
            item if isinstance(item, Node) else Node(item, self.origin, f"{self.path}[{i}]")
            for i, item in enumerate(self.value)
        ]

    def text(self) -> str:
        """A string, or a number as it is written, since ids and answers are often numbers."""
        if isinstance(self.value, bool) or not isinstance(self.value, str | int | float):
            raise self._not("text")
        # Half an emoji, left by a cut in UTF-16, cannot be stored. Its replacement keeps every offset.
        return LONE_SURROGATE.sub("\ufffd", str(self.value))

    def optional_text(self, *keys: str) -> str | None:
        return (node.text().strip() or None) if (node := self.get(*keys)) else None

    def flag(self, key: str) -> bool:
        if (node := self.get(key)) is None:
            return False
        if (word := str(node.value).lower()) not in ("true", "false", "1", "0"):
            raise node._not("true or false")
        return word in ("true", "1")

    def number(self) -> float:
        try:
            return float(self.text())
        except ValueError:
            raise self._not("a number") from None

    def moment(self) -> datetime | None:
        """A time in ISO 8601, in words, or since the Unix epoch. None if it is blank."""
        text = self.text().strip()
        if not text:
            return None
        try:
            moment = self._parse_moment(text)
            moment.utcoffset()  # dateutil accepts offsets that datetime refuses on first use
        except (ValueError, OverflowError, OSError):
            raise self.error(f'"{text[:60]}" is not a date. Write it like 2024-03-15T09:00:00.') from None
        if not EARLIEST_YEAR <= moment.year <= LATEST_YEAR:
            raise self.error(f'"{text[:60]}" is outside the years {EARLIEST_YEAR} to {LATEST_YEAR}')
        return moment

    def _parse_moment(self, text: str) -> datetime:
        if re.fullmatch(r"\d{9,13}(\.\d+)?", text):
            seconds = float(text)
            return datetime.fromtimestamp(seconds / 1000 if seconds > LARGEST_EPOCH_SECONDS else seconds, UTC)
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass
        # dateutil fills gaps from a default and guesses the order of day and month, so ask it twice.
        year_first = bool(re.match(r"\d{4}\D", text))
        one = dates.parse(text, default=datetime(2000, 1, 1))
        other = dates.parse(text, default=datetime(2004, 3, 2), dayfirst=not year_first)
        if one != other:
            raise self.error(f'"{text[:60]}" could be more than one day. Write it like 2024-03-15T09:00:00.')
        return one

    def _not(self, expected: str) -> InputError:
        kinds = {dict: "an object", list: "a list", str: "text", bool: "true or false", type(None): "null"}
        return self.error(f"expected {expected}, found {kinds.get(type(self.value), 'a number')}")


def parse(content: bytes | str, name: str) -> list[Node]:
    """The JSON values in a file: one, or one after another as in JSONL."""
    text = content if isinstance(content, str) else decode(content, name)
    values = list(_values(_unfenced(text), name))
    if not values:
        raise InputError(f"{name}: the file is empty")
    if len(values) == 1:
        return [Node(values[0][1], name)]
    return [Node(value, f"{name}, line {line}") for line, value in values]


def decode(content: bytes, name: str) -> str:
    marked = (encoding for mark, encoding in BYTE_ORDER_MARKS.items() if content.startswith(mark))
    encoding = next(marked, None) or json.detect_encoding(content)
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None


def _unfenced(text: str) -> str:
    """Without the Markdown fence that comes with JSON copied from a chat. Lines keep their numbers."""
    opening = FENCE.match(text)
    return opening["space"] + text[opening.end() :].rstrip().removesuffix("```") if opening else text


def _values(text: str, name: str) -> Iterator[tuple[int, Any]]:
    # Pasted text often has real line breaks inside its strings, and pandas writes NaN for a missing value.
    decoder = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
    line, counted, position = 1, 0, 0
    while found := NOT_SPACE.search(text, position):
        line += text.count("\n", counted, found.start())
        counted = found.start()
        try:
            value, position = decoder.raw_decode(text, found.start())
        except json.JSONDecodeError as error:
            raise InputError(f"{name}, line {error.lineno}, column {error.colno}: {_cause(error)}") from None
        except (RecursionError, ValueError):
            raise InputError(f"{name}, line {line}: the JSON is nested too deeply, or a number is too long") from None
        yield line, value


def _cause(error: json.JSONDecodeError) -> str:
    rest = error.doc[error.pos :].lstrip()
    if error.msg.startswith("Unterminated") or not rest:
        return "the file ends too soon. Was it cut off?"
    if rest.startswith(("//", "/*", "#")):
        return "JSON allows no comments"
    if rest[0] in "]}" and error.doc[: error.pos].rstrip().endswith(","):
        return "JSON allows no comma before a closing bracket"
    return f"this is not JSON ({error.msg})"
