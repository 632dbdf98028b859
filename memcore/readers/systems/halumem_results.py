"""A system's run on HaluMem: the data set, with what the system extracted and answered."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from memcore.model.history import Change, Entry, History, Lookup, Result
from memcore.readers import halumem
from memcore.readers.document import Node
from memcore.readers.systems.log import Dump

FORMAT = "HaluMem results"
# Each system's context is a list in a style of its own, mostly with a time before each memory.
BEFORE_A_MEMORY = re.compile(r"(?:[-*] )?(?:\[?\d{4}-\d\d-\d\d[\dT :.+Z-]*\]?:? )?")
SYSTEMS = {name.lower(): name for name in ("Mem0", "Zep", "Memobase", "Supermemory", "MemOS")}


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
    for number, session in enumerate(node.items("sessions")):
        entries += said[str(number)]
        listed = [memory.text() for memory in session.items("extracted_memories")]
        repeated = before if _repeats(listed, before) else set()
        entries += [Change(action="add", text=text) for text in listed if text not in repeated]
        session.skip("Memories that the session before listed too", sum(text in repeated for text in listed))
        before = set(listed) or before
        entries += [_lookup(question, next(questions).id) for question in session.items("questions")]
        searched = sum(bool(point.items("memories_from_system")) for point in session.items("memory_points"))
        session.skip("The benchmark's own searches for updates (memories_from_system)", searched)
    system = next((name for word, name in SYSTEMS.items() if word in stem.lower()), stem)
    return History(
        name=transcript.conversation.id, system=system, format=FORMAT, entries=tuple(entries), gold=transcript.gold
    )


def _repeats(listed: Sequence[str], before: set[str]) -> bool:
    """Some runs list the whole store after each session, and not what the session added."""
    return len(before.intersection(listed)) > max(1, len(before) / 2)


def _lookup(node: Node, id: str) -> Lookup:
    context = node.optional_text("context") or ""
    return Lookup(
        id=id,
        query=node["question"].text(),
        context=context,
        results=tuple(Result(text=text) for text in _memories(context)),
        answer=node.optional_text("system_response"),
    )


def _memories(context: str) -> Iterator[str]:
    for line in context.splitlines():
        text = line.strip().removesuffix(",")
        with suppress(ValueError):
            text = json.loads(text) if text.startswith('"') else text
        if len(text) > 1 and not text.endswith(":"):  # not a bracket, and not a heading
            yield BEFORE_A_MEMORY.sub("", text, count=1)
