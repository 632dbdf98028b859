"""Reads records by the names of their fields, which is all that most formats differ in.

A nested field is named by its path, as in "author.name". If the path to the text leads through a list, as
"messages.text" does, each item of that list is a row, and the row inherits the fields outside the list.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, lru_cache
from itertools import islice

from memcore.formats.context import listed
from memcore.formats.document import Node
from memcore.model.errors import InputError

MAX_DEPTH, ROWS_TO_SAMPLE = 4, 20
Fields = dict[str, Node]
"""A record's fields, by path."""
Spellings = Mapping[str, Sequence[str]]
"""For each meaning, such as "speaker", the names that its field may have, the best first."""


@dataclass(frozen=True)
class Row:
    node: Node
    fields: Fields
    """The row's fields, by meaning."""

    def get(self, meaning: str) -> Node | None:
        return self.fields.get(meaning)

    def text(self, meaning: str) -> str | None:
        """Returns None if the field is missing or blank."""
        return (node.text().strip() or None) if (node := self.get(meaning)) else None

    def moment(self, meaning: str) -> datetime | None:
        return node.moment() if (node := self.get(meaning)) else None


@dataclass(frozen=True)
class Layout:
    name: str
    spellings: Spellings = field(repr=False)
    needs: Sequence[Collection[str]]
    """A record has this layout if, for each group of meanings here, it has a field for at least one."""
    within: str = ""
    """The path to the rows. Spellings are relative to it, unless they start with "/"."""
    named_fields: Collection[str] = ()
    """The meanings whose fields the user named."""

    def with_named_fields(self, named_fields: Mapping[str, str], text: str) -> "Layout":
        """Returns a copy that uses the fields that the user named. The field meaning `text` locates the rows."""
        if unknown := named_fields.keys() - self.spellings.keys():
            raise InputError(f'A field cannot mean "{min(unknown)}" here, only {", ".join(self.spellings)}.')
        spellings: dict[str, Sequence[str]] = {meaning: [f"/{path}"] for meaning, path in named_fields.items()}
        spellings |= {meaning: usual for meaning, usual in self.spellings.items() if meaning not in named_fields}
        within = named_fields[text].rpartition(".")[0] if text in named_fields else self.within
        return replace(self, spellings=spellings, within=within, named_fields=named_fields.keys())

    def fit(self, names: Iterable[str]) -> int:
        """How many of these fields the layout knows, or 0 if a needed field is missing."""
        found = self.match(names).keys()
        return len(found) if all(found & set(any_of) for any_of in self.needs) else 0

    def fits(self, record: Node) -> bool:
        return isinstance(record.value, dict) and any(
            self.fit(names) for _, names in islice(self._rows_of(record), ROWS_TO_SAMPLE)
        )

    def match(self, names: Iterable[str]) -> dict[str, str]:
        """Maps each meaning to its field. No field gets two meanings."""
        free, found = {_plain(name): name for name in reversed(list(names))}, {}
        for meaning, spellings in self.spellings.items():
            places = self._places[:1] if meaning == "id" else self._places
            paths = (_plain(each if each.startswith("/") else place + each) for place in places for each in spellings)
            if path := next((path for path in paths if path in free), None):
                found[meaning] = free.pop(path)
        return found

    def rows(self, records: Iterable[Node]) -> list[Row]:
        """The fields that no row uses are reported as skipped."""
        rows: list[Row] = []
        seen: dict[str, None] = {}
        matches: dict[tuple[str, ...], dict[str, str]] = {}
        for node, fields in (row for record in records for row in self._rows_of(record)):
            if (names := tuple(fields)) not in matches:
                matches[names] = self.match(names)
                seen |= dict.fromkeys(names)
            rows.append(Row(node, {meaning: fields[name] for meaning, name in matches[names].items()}))
        if rows:
            used = {name for found in matches.values() for name in found.values()}
            if missing := [m for m in self.named_fields if not any(m in found for found in matches.values())]:
                name = self.spellings[missing[0]][0][1:]
                raise rows[0].node.error(f'there is no field "{name}", only {listed(seen)}')
            unused = {name.removeprefix(f"{self.within}."): True for name in seen if name not in used}
            rows[0].node.context.saw_fields(unused, used=(part for name in used for part in (name, *name.split("."))))
        return rows

    @cached_property
    def _places(self) -> list[str]:
        """The paths at which to look for fields: that of the rows and, if the user named fields, its parents."""
        parts = self.within.split(".")
        return [".".join(parts[:depth]) for depth in range(len(parts), -1 if self.named_fields else len(parts) - 1, -1)]

    def _rows_of(self, record: Node, path: str = "", outer: Fields | None = None) -> Iterator[tuple[Node, Fields]]:
        fields = (outer or {}) | flatten(record, path)
        lists = (name for name, node in fields.items() if isinstance(node.value, list))
        if (name := next((name for name in lists if f"{self.within}.".startswith(f"{name}.")), None)) is None:
            yield record, fields
            return
        for item in fields.pop(name).items():
            yield from self._rows_of(item, name, fields)


def flatten(record: Node, path: str = "", depth: int = MAX_DEPTH) -> Fields:
    """Returns the record's non-null fields by path, including those of nested objects."""
    found: Fields = {}
    for key, node in record.fields().items():
        name = f"{path}.{key}" if path else key
        found |= flatten(node, name, depth - 1) if depth and isinstance(node.value, dict) else {name: node}
    return found


def paths(record: Node, path: str = "", depth: int = MAX_DEPTH) -> list[str]:
    """Returns the paths of all fields that a user could name, judging each list by its first item."""
    found = []
    for name, node in flatten(record, path).items() if isinstance(record.value, dict) else ():
        inner = node.items()[:1] if depth and isinstance(node.value, list) else []
        found += [each for item in inner for each in paths(item, name, depth - 1)] or [name]
    return found


def unwrapped(records: Sequence[Node]) -> Sequence[Node]:
    """If there is one record and it only wraps rows, as its one list or as values keyed by id, returns those rows."""
    if len(records) != 1 or not isinstance(records[0].value, dict):
        return records
    values = records[0].value
    if is_keyed(records[0]):
        return list(records[0].fields().values())
    lists = [key for key, value in values.items() if isinstance(value, list) and value and isinstance(value[0], dict)]
    return records[0].items(lists[0]) if len(lists) == 1 else records


def is_keyed(record: Node) -> bool:
    values = record.value.values() if isinstance(record.value, dict) else ()
    return bool(values) and all(isinstance(value, dict) for value in values)


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    """Makes "Sent at", "sent_at" and "sentAt" equal."""
    return re.sub(r"[\W_]+", "", name.casefold())
