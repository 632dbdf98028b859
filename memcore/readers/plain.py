"""A transcript as people type it: "Name: text", perhaps after a time in brackets."""

import re
from collections import Counter
from datetime import datetime

from memcore.model.conversation import Transcript
from memcore.readers.builder import ROLES, Builder, day_of, role_of
from memcore.readers.context import Context
from memcore.readers.document import Node
from memcore.readers.sources import Source

TURN = re.compile(
    r"(?:[\[(](?P<at>\d[^\[\]()]{3,40})[\])] *)?(?P<bold>\*\*)?(?P<name>[^\W\d_][\w.'’-]{0,30}(?: [\w.'’-]{1,30}){0,2})"
    r"(?:\*\*)? ?(?::(?:\*\*)?(?:\s+|$)|：)"
)
TIME_OF_DAY = re.compile(r"[\d:.]{4,12}( ?[ap]m)?", re.IGNORECASE)
NOT_SPEAKERS = frozenset(
    ["note", "ps", "example", "edit", "title", "date", "subject", "warning", "tip", "summary", "source"]
)


def recognises(source: Source) -> bool:
    lines = [line for line in source.opening.splitlines() if line.strip()]
    names = Counter(turn["name"] for turn in map(_turn, lines) if turn)
    return bool(names) and (2 * names.total() >= len(lines) or max(names.values()) > 1 < len(names))


def read(source: Source, context: Context) -> list[Transcript]:
    builder = Builder(Node(None, source.name, context=context), "plain text")
    turns: list[tuple[Node, re.Match[str], list[str]]] = []
    for number, line in enumerate(re.split(r"\r\n|\r|\n", source.text()), 1):
        node = Node(None, f"{source.name}, line {number}", context=context)
        if turn := _turn(line):
            turns.append((node, turn, [line[turn.end() :]]))
        elif turns:
            turns[-1][2].append(line)
        elif line.strip():
            node.skip("Lines before the first message")
    for node, turn, lines in turns:
        at, name = _time(node.holding(turn["at"] or "")), turn["name"]
        builder.message(
            node, text="\n".join(lines).strip(), role=role_of(name), speaker=name, session=day_of(at), at=at
        )
    return [builder.build(source.stem)]


def _turn(line: str) -> re.Match[str] | None:
    """A name of several words has capitals, which tells "Ana Silva:" from "Here is my list:"."""
    if not (found := TURN.match(line)) or found["name"].lower() in NOT_SPEAKERS:
        return None
    first, *others = found["name"].split()
    is_a_heading = found.end() == len(line) and first.lower() not in ROLES
    return None if is_a_heading or any(word.islower() for word in others[-1:]) else found


def _time(node: Node) -> datetime | None:
    if TIME_OF_DAY.fullmatch(node.value) and ":" in node.value:
        node.skip("Times of day that have no date")
        return None
    return node.moment()
