"""A page shows a few of a long run's thousands of records, so only those are parsed."""

from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from memcore.store.rows import Row

Value = TypeVar("Value")


class Parsed(Mapping[str, Value]):
    def __init__(self, rows: Mapping[str, Row], parse: Callable[[Row], Value]) -> None:
        self._rows, self._parse = rows, parse
        self._parsed: dict[str, Value] = {}

    def __getitem__(self, key: str) -> Value:
        if key not in self._parsed:
            self._parsed[key] = self._parse(self._rows[key])
        return self._parsed[key]

    def __contains__(self, key: object) -> bool:
        return key in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)
