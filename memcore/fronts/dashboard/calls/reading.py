"""A prompt or a reply as a person reads it: messages by role, and JSON as a tree."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from memcore.fronts.html.masking import masked
from memcore.fronts.html.segments import Segment, highlight
from memcore.model.text import well_formed
from memcore.model.units import Unit

MOST_CHARACTERS = 50_000
DEEPEST = 8
ROLE = re.compile(r"(?:\A|\n\n)(user|assistant|tool): ")
"""How a prompt of several messages is recorded."""
JSON_OPENS = re.compile(r"^(?:```\w*\n)?(?:(?P<tool>\w+)\()?(?=[\[{])", re.MULTILINE)
JSON_CLOSES = re.compile(r"\)? *(?:\n```)?$", re.MULTILINE)


@dataclass(frozen=True)
class Node:
    """A stretch of plain text or, if it has a name, a JSON value. A list or an object has children."""

    name: str = ""
    text: list[Segment] = field(default_factory=list)
    children: list["Node"] = field(default_factory=list)

    def has_mark(self, kind: str) -> bool:
        return any(each.kind == kind for each in self.text) or any(child.has_mark(kind) for child in self.children)


def by_role(prompt: str) -> list[tuple[str, str]]:
    if not ROLE.match(prompt):
        return [("user", prompt)]
    _, *parts = ROLE.split(prompt)
    return list(zip(parts[::2], parts[1::2], strict=True))


@dataclass(frozen=True)
class Layout:
    stored: Sequence[Unit] = ()
    """The memories whose words are marked."""
    chosen: str | None = None

    def nodes(self, text: str) -> list[Node]:
        # Masked first, since a secret that is cut short or parted from its name may not look like one.
        shown = masked(text)
        return list(self._stretches(shown[:MOST_CHARACTERS] + "…" * (len(shown) > MOST_CHARACTERS)))

    def _stretches(self, text: str) -> Iterator[Node]:
        done = 0
        for opening in JSON_OPENS.finditer(text):
            if opening.start() >= done and (found := _json_at(text, opening.end())):
                yield from self._plain(text[done : opening.start()])
                value, done = found
                yield self._tree(f"Calls {opening['tool']}" if opening["tool"] else "JSON", value, 0)
        yield from self._plain(text[done:])

    def _plain(self, text: str) -> Iterator[Node]:
        if text.strip():
            yield Node(text=self._marked(text.strip("\n")))

    def _tree(self, name: str, value: object, depth: int) -> Node:
        name = well_formed(name) or '""'
        if not (value and isinstance(value, dict | list)) or depth == DEEPEST:
            words = value if value and isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            return Node(name, self._marked(well_formed(words)))
        items = value.items() if isinstance(value, dict) else enumerate(value, 1)
        return Node(name, children=[self._tree(str(key), item, depth + 1) for key, item in items])

    def _marked(self, text: str) -> list[Segment]:
        marks = [
            (*found.span(), "source" if unit.id == self.chosen else "added")
            for unit in self.stored
            for found in re.finditer(re.escape(unit.text), text)
        ]
        return highlight(text, marks)


def _json_at(text: str, start: int) -> tuple[object, int] | None:
    """The value that begins at `start` and where it ends, if nothing follows it on its last line."""
    try:
        value, end = json.JSONDecoder(strict=False).raw_decode(text, start)
    except (ValueError, RecursionError):
        return None
    closing = JSON_CLOSES.match(text, end)
    return (value, closing.end()) if closing else None
