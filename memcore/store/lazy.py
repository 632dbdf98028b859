"""A page shows a few of a long run's thousands of records, so only those are parsed."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

from memcore.model.record import Record

Value = TypeVar("Value", bound=Record)


class Parsed(Mapping[str, Value]):
    def __init__(self, rows: Iterable[tuple[str, str]], kind: type[Value]) -> None:
        """Each row is a key and its record's JSON."""
        self._rows, self._kind = dict(rows), kind
        self._parsed: dict[str, Value] = {}

    def __getitem__(self, key: str) -> Value:
        if key not in self._parsed:
            self._parsed[key] = self._kind.model_validate_json(self._rows[key])
        return self._parsed[key]

    def __contains__(self, key: object) -> bool:
        return key in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)
