"""Dumps of a LangGraph store, which LangMem uses. It keeps no history, but two dumps show what changed between."""

import json
from collections.abc import Sequence
from functools import cmp_to_key

from memcore.model.history import History, in_order
from memcore.model.text import well_formed
from memcore.readers.document import Node
from memcore.readers.systems.log import Dump, Logs

WRAPPERS = ("content", "text", "memory", "data")
Key = tuple[str, str]


def recognises(node: Node) -> bool:
    return all(map(node.has, ("namespace", "key", "value"))) or (
        node.has("items") and any(map(recognises, node.items("items")[:1]))
    )


def read(dumps: Sequence[Dump]) -> list[History]:
    logs = Logs("LangGraph store")
    before: dict[Key, Node] = {}
    for items in sorted(map(_items, dumps), key=cmp_to_key(_by_age)):
        for (namespace, key), item in sorted(items.items(), key=lambda each: _when(each[1])):
            if (namespace, key) not in before or _text(before[namespace, key]) != _text(item):
                at = item.optional_moment("updated_at", "created_at")
                logs.of(item, "LangGraph", namespace).change(item, action="upsert", id=key, text=_text(item), at=at)
        dumped = {namespace for namespace, _ in items}
        gone = {name: item for name, item in before.items() if (name[0] in dumped or not items) and name not in items}
        for (namespace, key), item in gone.items():
            logs.of(item, "LangGraph", namespace).change(item, action="delete", id=key)
        before = {name: item for name, item in before.items() if name not in gone} | items
    return logs.histories()


def _items(dump: Dump) -> dict[Key, Node]:
    items = [item for record in dump.records for item in record.items("items") or [record]]
    return {("/".join(part.text() for part in item.items("namespace")), item["key"].text()): item for item in items}


def _by_age(one: dict[Key, Node], other: dict[Key, Node]) -> int:
    """By an item that both dumps have, and that was written between them. Otherwise the order of the files stands."""
    return sum(
        (_when(one[key]) > _when(other[key])) - (_when(one[key]) < _when(other[key])) for key in one.keys() & other
    )


def _when(item: Node) -> float:
    return in_order(item.optional_moment("updated_at", "created_at"))


def _text(item: Node) -> str:
    """LangMem wraps a memory in "content", once or twice. A profile is shown as its fields."""
    node = item["value"]
    while isinstance(node.value, dict):
        fields = {name: field for name, field in node.fields().items() if name != "kind"}
        if len(fields) != 1 or fields.keys().isdisjoint(WRAPPERS):
            return "; ".join(f"{name}: {_written(field)}" for name, field in fields.items())
        [node] = fields.values()
    return _written(node)


def _written(node: Node) -> str:
    return node.text() if isinstance(node.value, str) else well_formed(json.dumps(node.value, ensure_ascii=False))
