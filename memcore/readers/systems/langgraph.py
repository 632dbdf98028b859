"""Dumps of a LangGraph store, which LangMem uses. It keeps no history, but two dumps show what changed between."""

import json
from collections.abc import Sequence

from memcore.model.history import History, in_order
from memcore.readers.document import Node
from memcore.readers.systems.log import Dump, Logs

Key = tuple[str, str]


def recognises(node: Node) -> bool:
    return all(map(node.has, ("namespace", "key", "value"))) or (
        node.has("items") and any(map(recognises, node.items("items")[:1]))
    )


def read(dumps: Sequence[Dump]) -> list[History]:
    logs = Logs("LangGraph store")
    before: dict[Key, Node] = {}
    # Where the later dump differs only by a deletion, the times are equal, and the order of the files decides.
    for items in sorted(map(_items, dumps), key=lambda items: max(map(_when, items.values()), default=0)):
        for (namespace, key), item in sorted(items.items(), key=lambda each: _when(each[1])):
            if (namespace, key) not in before or _text(before[namespace, key]) != _text(item):
                at = item.optional_moment("updated_at", "created_at")
                logs.of(item, "LangGraph", namespace).change(item, action="upsert", id=key, text=_text(item), at=at)
        dumped = {namespace for namespace, _ in items}
        gone = {name: item for name, item in before.items() if name[0] in dumped and name not in items}
        for (namespace, key), item in gone.items():
            logs.of(item, "LangGraph", namespace).change(item, action="delete", id=key)
        before = {name: item for name, item in before.items() if name not in gone} | items
    return logs.histories()


def _items(dump: Dump) -> dict[Key, Node]:
    items = [item for record in dump.records for item in record.items("items") or [record]]
    return {("/".join(part.text() for part in item.items("namespace")), item["key"].text()): item for item in items}


def _when(item: Node) -> float:
    return in_order(item.optional_moment("updated_at", "created_at"))


def _text(item: Node) -> str:
    """LangMem wraps a memory in "content", once or twice. A profile is shown as its fields."""
    node = item["value"]
    while isinstance(node.value, dict):
        fields = {name: field for name, field in node.fields().items() if name != "kind"}
        if len(fields) != 1:
            shown = {name: f.text() if isinstance(f.value, str) else json.dumps(f.value) for name, f in fields.items()}
            return "; ".join(f"{name}: {value}" for name, value in shown.items())
        [node] = fields.values()
    return json.dumps(node.value) if isinstance(node.value, list | bool) else node.text()
