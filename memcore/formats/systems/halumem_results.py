"""A system's run on HaluMem: the data set, with what the system extracted and answered."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count

from memcore.formats.chats import halumem
from memcore.formats.document import Node
from memcore.formats.systems.log import Dump
from memcore.model.history import UPDATE_SEARCH, Entry, History, Lookup, Operation, Result
from memcore.model.text import well_formed

FORMAT = "HaluMem results"
# Each system's context is a list in a style of its own, mostly with a time before or after each memory.
AROUND_A_MEMORY = re.compile(r"^(?:[-*] )?(?:\[?\d{4}-\d\d-\d\d[\dT :.+Z-]*\]?:? )?| \(event_time: [^()]*\)$")
# Zep and Memobase put instructions around their lists.
TEMPLATE = re.compile(r"^\s*(?:<FACTS>|<memory>|# Memory)\s*$", re.MULTILINE)
GRAPH_RELATION = re.compile(r'"(?:source|relationship|target)": ')
HEADING = re.compile(r"\W*|#+ .*|.*:")
SYSTEMS = {name.lower(): name for name in ("Mem0", "Zep", "Memobase", "Supermemory", "MemOS")} | {"memzero": "Mem0"}


def recognises(node: Node) -> bool:
    return halumem.recognises(node) and any(
        session.has("extracted_memories") or any(q.has("system_response") for q in session.items("questions"))
        for session in node.items("sessions")
    )


def read(dumps: Sequence[Dump]) -> list[History]:
    return [_history(node, dump.stem) for dump in dumps for node in dump.records]


def _history(node: Node, stem: str) -> History:
    transcript = halumem.read(node, stem)
    said, questions = defaultdict(list), iter(transcript.conversation.questions)
    for message in transcript.conversation.messages:
        said[message.session].append(message)
    entries: list[Entry] = []
    before: set[str] = set()
    stored: dict[str, str] = {}
    positions = count()
    for number, session in enumerate(node.items("sessions")):
        entries += said[str(number)]
        listed = [memory.text() for memory in session.items("extracted_memories")]
        repeated = before if _repeats(listed, before) else set()
        entries += [Operation(action="add", text=text) for text in listed if text not in repeated]
        session.skip("Memories repeated from the previous session", sum(text in repeated for text in listed))
        before = set(listed) or before
        stored |= {_bare(text): text for text in listed}
        for point, position in zip(session.items("memory_points"), positions, strict=False):
            if point.has("memories_from_system") and point.flag("is_update"):
                entries.append(_update_search(point, position, stored))
        entries += [_lookup(question, next(questions).id, stored) for question in session.items("questions")]
    system = next((name for word, name in SYSTEMS.items() if word in stem.lower()), stem)
    return History(
        name=transcript.conversation.id, system=system, format=FORMAT, entries=tuple(entries), gold=transcript.gold
    )


def _repeats(listed: Sequence[str], before: set[str]) -> bool:
    """Some runs list the whole store after each session, and not what the session added."""
    return len(before.intersection(listed)) > max(1, len(before) / 2)


def _update_search(point: Node, position: int, stored: Mapping[str, str]) -> Lookup:
    """The search that HaluMem makes to check an update. Its context has one line per result."""
    found = list(filter(None, (each.text().strip() for each in point.items("memories_from_system"))))
    return Lookup(
        id=UPDATE_SEARCH.format(position),
        query=point["memory_content"].text(),
        context="\n".join(" ".join(text.splitlines()) for text in found),
        results=tuple(_result(text, stored) for text in found),
    )


def _lookup(node: Node, id: str, stored: Mapping[str, str]) -> Lookup:
    context = node.optional_text("context") or ""
    return Lookup(
        id=id,
        query=node["question"].text(),
        context=context,
        results=tuple(_result(text, stored) for text in _memories(context)),
        answer=node.optional_text("system_response"),
    )


def _memories(context: str) -> Iterator[str]:
    lines = [line.strip() for line in context.splitlines()]
    if TEMPLATE.search(context):
        yield from (line for line in lines if line.startswith("- "))
        return
    for line in lines:
        if GRAPH_RELATION.match(line) or HEADING.fullmatch(line):
            continue
        with suppress(ValueError):
            line = well_formed(json.loads(line.removesuffix(","))) if line.startswith('"') else line
        yield line


def _result(text: str, stored: Mapping[str, str]) -> Result:
    """Matches a retrieved line to the stored memory's exact text, ignoring bullets and times in both."""
    return Result(text=stored.get(bare := _bare(text), bare))


def _bare(text: str) -> str:
    return AROUND_A_MEMORY.sub("", text.strip())
