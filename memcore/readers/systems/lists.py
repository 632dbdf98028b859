"""A plain list of memories: beside its messages, or in a file of its own as JSON, CSV or lines of text."""

import re
from collections.abc import Sequence

from memcore.model.errors import InputError
from memcore.model.history import History
from memcore.readers import read_messages, tables
from memcore.readers.context import Context
from memcore.readers.document import Node
from memcore.readers.sources import Source
from memcore.readers.systems.log import Dump, Log

FORMAT, SYSTEM = "list of memories", "Listed"
COLUMNS = {"memory": ("memory", "memories", "fact", "facts"), "id": ("id", "memory_id")}
TITLE = re.compile(r"\W*(?:memory|memories|facts?)\W*|#+ .*", re.IGNORECASE)
BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,5}[.)])\s+")


def recognises(node: Node) -> bool:
    is_unspoken = node.has("text") and not any(map(node.has, ("speaker", "role", "ts")))
    return isinstance(node.value, str) or node.has("memories") or node.has("memory") or is_unspoken


def read(dumps: Sequence[Dump]) -> list[History]:
    histories = []
    for dump in dumps:
        if not dump.records[0].has("memories"):
            histories.append(_history(dump.records, dump.stem))
            continue
        for number, record in enumerate(dump.records, 1):
            name = record.optional_text("id") or (f"{dump.stem} {number}" if dump.records[1:] else dump.stem)
            history = _history(record["memories"].items(), name)
            histories.append(history.during(read_messages(record, name)) if record.has("messages") else history)
    return histories


def is_table(source: Source) -> bool:
    """A heading that stands alone is a title, and commas under it are only commas."""
    first = next((line for line in source.opening.splitlines() if line.strip()), "")
    return not TITLE.fullmatch(first) and tables.has_header(source.opening, COLUMNS, ["memory"])


def from_text(source: Source, context: Context) -> Dump:
    if is_table(source):
        return Dump(source.stem, list(tables.rows(source, context, COLUMNS, ["memory"])))
    memories = []
    for number, line in enumerate(source.text().splitlines(), 1):
        node = Node(BULLET.sub("", line), f"{source.name}, line {number}", context=context)
        if TITLE.fullmatch(line):
            node.skip("Headings")
        elif node.value.strip():
            memories.append(node)
    if not memories:
        raise InputError(f"{source.name}: it holds no memories")
    return Dump(source.stem, memories)


def _history(memories: Sequence[Node], name: str) -> History:
    log = Log(Node(None, name), FORMAT)
    for memory in memories:
        text = memory.optional_text("memory", "text", "content") if isinstance(memory.value, dict) else memory.text()
        if not text or not text.strip():
            raise memory.error("the memory has no text")
        log.change(memory, action="add", text=text.strip())
    return History(name=name, system=SYSTEM, format=FORMAT, entries=tuple(log.entries))
