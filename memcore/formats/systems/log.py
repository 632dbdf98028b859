"""Collects the histories in a file, one for each user."""

import re
from dataclasses import dataclass
from typing import Any

from memcore.formats.builder import MAX_NAME_CHARACTERS, Builder, limit_length
from memcore.formats.claims import MAX_TEXT_CHARACTERS
from memcore.formats.document import Node
from memcore.model.conversation import Message
from memcore.model.history import Entry, History, Lookup, Operation

SPEAKER = re.compile(r"([^\W\d][\w.'’-]{0,30}(?: [\w.'’-]{1,30}){0,2}(?: ?\(\w+\))?): ")


@dataclass(frozen=True)
class Dump:
    stem: str
    records: list[Node]


class Log(Builder):
    def __init__(self, node: Node, format: str, *, is_listing: bool = False) -> None:
        super().__init__(node, format)
        self.entries: list[Entry] = []
        self.is_listing = is_listing

    def message(self, node: Node, **fields: Any) -> Message:
        self.entries.append(message := super().message(node, **fields))
        return message

    def change(self, node: Node, **fields: Any) -> None:
        self.entries.append(change := Operation(**fields))
        limit_length(node, "memory", change.text or "", MAX_TEXT_CHARACTERS)

    def lookup(self, node: Node, **fields: Any) -> None:
        self.entries.append(lookup := Lookup(**fields))
        limit_length(node, "query", lookup.query, MAX_TEXT_CHARACTERS)


class Logs:
    def __init__(self, format: str, *, is_listing: bool = False) -> None:
        self._format, self._is_listing = format, is_listing
        self._logs: dict[tuple[str, str], Log] = {}

    def of(self, node: Node, system: str, user: str) -> Log:
        limit_length(node, "name", system + user, 2 * MAX_NAME_CHARACTERS)
        if (system, user) not in self._logs:
            self._logs[system, user] = Log(node, self._format, is_listing=self._is_listing)
        return self._logs[system, user]

    def histories(self) -> list[History]:
        return [
            History(
                name=user, system=system, format=self._format, entries=tuple(log.entries), is_listing=log.is_listing
            )
            for (system, user), log in self._logs.items()
            if log.entries
        ]


def split_speaker(text: str) -> tuple[str | None, str]:
    """Splits "Ana: Hello", the form in which these systems are often given messages, into name and text."""
    found = SPEAKER.match(text)
    return (found[1], text[found.end() :]) if found else (None, text)
