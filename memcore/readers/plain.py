"""A transcript as people type it: "Name: text", perhaps after a time in brackets."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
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
    speakers = _speakers(lines)
    turns = sum(turn["name"] in speakers for turn in map(TURN.match, lines) if turn)
    return bool(speakers) and (2 * turns >= len(lines) or turns > len(speakers) > 1 or _has_roles(speakers))


def read(source: Source, context: Context) -> list[Transcript]:
    builder = Builder(Node(None, source.name, context=context), "plain text")
    turns: list[tuple[Node, re.Match[str], list[str]]] = []
    lines = re.split(r"\r\n|\r|\n", source.text())
    speakers = _speakers(lines)
    for number, line in enumerate(lines, 1):
        node = Node(None, f"{source.name}, line {number}", context=context)
        if (turn := TURN.match(line)) and turn["name"] in speakers:
            turns.append((node, turn, [line[turn.end() :]]))
        elif turns:
            turns[-1][2].append(line)
        elif line.strip():
            node.skip("Lines before the first message")
    for node, turn, said in turns:
        at, name = _time(node.holding(turn["at"] or "")), _name(turn["name"])
        builder.message(node, text="\n".join(said).strip(), role=role_of(name), speaker=name, session=day_of(at), at=at)
    return [builder.build(source.stem)]


def _speakers(lines: Sequence[str]) -> set[str]:
    """Those of the words before a colon that are names, and not headings such as "Ingredients:"."""
    turns = [turn for turn in map(TURN.match, lines) if turn and turn["name"].lower() not in NOT_SPEAKERS]
    uses = Counter(turn["name"] for turn in turns)
    roles = {name for name in uses if _name(name).lower() in ROLES}
    if _has_roles(roles):
        return roles
    with_words = {turn["name"] for turn in turns if turn.end() < len(turn.string)}
    # A name of several words ends in a capital, which tells "Ana Silva:" from "Here is my list:".
    names = {name for name in uses if " " not in name or not name.rpartition(" ")[2].islower()}
    return roles | {name for name in names if name in with_words or uses[name] > 1 or not with_words}


def _has_roles(names: Collection[str]) -> bool:
    """Whether both sides of a chat with an assistant are labelled as such."""
    return {"user", "assistant"} <= {ROLES.get(_name(name).lower()) for name in names}


def _name(label: str) -> str:
    """As copied from ChatGPT's page: "You said:", "ChatGPT said:"."""
    name = label.removesuffix(" said")
    return "User" if name == "You" else name


def _time(node: Node) -> datetime | None:
    if TIME_OF_DAY.fullmatch(node.value) and ":" in node.value:
        node.skip("Times of day that have no date")
        return None
    return node.moment()
