"""Values that know where in their file they are."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from memcore.formats import moments
from memcore.formats.context import Context
from memcore.model.errors import AmbiguousDateError, InputError
from memcore.model.text import well_formed

EARLIEST_YEAR, LATEST_YEAR = 1000, 9000


@dataclass(frozen=True)
class Node:
    """A JSON value and its place. Reading it as the wrong type raises an error that names the place."""

    value: Any
    origin: str
    path: str = ""
    context: Context = field(default_factory=Context)

    @property
    def place(self) -> str:
        return ", ".join(filter(None, (self.origin, self.path)))

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.place}: {cause}")

    def skip(self, what: str, count: int = 1) -> None:
        self.context.skip(what, self.place, count)

    def holding(self, value: Any) -> "Node":
        """Returns a node with the same place and another value."""
        return Node(value, self.origin, self.path, self.context)

    def has(self, key: str) -> bool:
        return isinstance(self.value, dict) and self.value.get(key) is not None

    def get(self, *keys: str) -> "Node | None":
        """The first of `keys` that is present and not null."""
        if not isinstance(self.value, dict):
            raise self._wrong_type("an object")
        key = next(filter(self.has, keys), None)
        self.context.saw_fields(self.value, used=keys)
        return None if key is None else self._field(key)

    def __getitem__(self, key: str) -> "Node":
        if (node := self.get(key)) is None:
            raise self.error(f'"{key}" is missing')
        return node

    def fields(self) -> dict[str, "Node"]:
        if not isinstance(self.value, dict):
            raise self._wrong_type("an object")
        return {key: self._field(key) for key in self.value if self.has(key)}

    def items(self, key: str | None = None) -> list["Node"]:
        """The items of this list, or of the optional list at `key`. An item that is already a Node keeps its place."""
        if key is not None:
            return node.items() if (node := self.get(key)) else []
        if not isinstance(self.value, list):
            raise self._wrong_type("a list")
        return [
            item if isinstance(item, Node) else Node(item, self.origin, f"{self.path}[{i}]", self.context)
            for i, item in enumerate(self.value)
        ]

    def text(self) -> str:
        """The value as a string. Numbers are accepted too, since ids and answers are often numbers."""
        if isinstance(self.value, bool) or not isinstance(self.value, str | int | float):
            raise self._wrong_type("text")
        return well_formed(str(self.value))

    def optional_text(self, *keys: str) -> str | None:
        return (node.text().strip() or None) if (node := self.get(*keys)) else None

    def optional_number(self, key: str) -> float | None:
        return node.number() if (node := self.get(key)) else None

    def optional_moment(self, *keys: str) -> datetime | None:
        return node.moment() if (node := self.get(*keys)) else None

    def flag(self, key: str) -> bool:
        if (node := self.get(key)) is None:
            return False
        if (word := str(node.value).lower()) not in ("true", "false", "1", "0"):
            raise node._wrong_type("true or false")
        return word in ("true", "1")

    def number(self) -> float:
        try:
            if not math.isfinite(number := float(self.text())):
                raise ValueError
            return number
        except ValueError:
            raise self._wrong_type("a number") from None

    def moment(self) -> datetime | None:
        """Parses a time in ISO 8601, in words, or since the Unix epoch. Returns None if the value is blank."""
        text = self.text().strip()
        if not text:
            return None
        try:
            moment = moments.parse(text, self.context.day_first)
            moment.utcoffset()  # dateutil accepts offsets that datetime refuses on first use
        except moments.Ambiguous:
            cause = f'"{text[:60]}" could be more than one day. Say whether the day or the month comes first.'
            raise AmbiguousDateError(f"{self.place}: {cause}") from None
        except (ValueError, ArithmeticError, OSError):
            raise self.error(f'"{text[:60]}" is not a date. Write it like 2024-03-15T09:00:00.') from None
        if not EARLIEST_YEAR <= moment.year <= LATEST_YEAR:
            raise self.error(f'"{text[:60]}" is outside the years {EARLIEST_YEAR} to {LATEST_YEAR}')
        self.context.saw_time(moment)
        return moment

    def _field(self, key: str) -> "Node":
        return Node(self.value[key], self.origin, f"{self.path}.{key}".lstrip("."), self.context)

    def _wrong_type(self, expected: str) -> InputError:
        kinds = {dict: "an object", list: "a list", str: "text", bool: "true or false", type(None): "null"}
        return self.error(f"expected {expected}, found {kinds.get(type(self.value), 'a number')}")


def line_nodes(lines: Iterable[str], name: str, context: Context) -> list[Node]:
    return [Node(line, f"{name}, line {number}", context=context) for number, line in enumerate(lines, 1)]
