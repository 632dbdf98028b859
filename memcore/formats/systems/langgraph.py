"""Dumps of a LangGraph store, which LangMem uses. It keeps no history, but two dumps show what changed between."""

import json
from collections.abc import Iterable, Sequence
from functools import cmp_to_key

from memcore.formats.document import Node
from memcore.formats.systems.log import Dump, Logs
from memcore.model.history import History, in_order
from memcore.model.text import well_formed

WRAPPERS = ("content", "text", "memory", "data")
Key = tuple[str, str]
Items = dict[Key, Node]


def recognises(node: Node) -> bool:
    if node.has("items"):
        return node.value == {"items": []} or any(map(recognises, node.items("items")[:1]))
    return all(map(node.has, ("namespace", "key", "value")))


def read(dumps: Sequence[Dump]) -> list[History]:
    logs = Logs("LangGraph store")
    before: Items = {}
    ordered = sorted(map(_items, dumps), key=cmp_to_key(_by_age))
    for number, items in enumerate(ordered):
        for (namespace, key), item in sorted(items.items(), key=lambda each: _when(each[1])):
            if (namespace, key) not in before or _text(before[namespace, key]) != _text(item):
                at = item.optional_moment("updated_at", "created_at")
                logs.of(item, "LangGraph", namespace).change(item, action="upsert", id=key, text=_text(item), at=at)
        covered = _covered(items, ordered[:number], ordered[number + 1 :])
        for namespace, key in [name for name in before if name[0] in covered and name not in items]:
            item = before.pop((namespace, key))
            logs.of(item, "LangGraph", namespace).change(item, action="delete", id=key)
        before |= items
    return logs.histories()


def _covered(items: Items, earlier: Sequence[Items], later: Sequence[Items]) -> set[str]:
    """The namespaces that a dump speaks for. An emptied one leaves no trace in it, and a dump may be of one user.

    So it also covers those that were last dumped beside one of its own, unless a later dump has them untouched.
    """
    own = _namespaces(items)
    was_beside: dict[str, bool] = {}
    values: dict[Key, object] = {}
    for dump in earlier:
        was_beside |= dict.fromkeys(theirs := _namespaces(dump), not own or not own.isdisjoint(theirs))
        values |= {name: item.value for name, item in dump.items()}
    untouched = _namespaces(name for dump in later for name, item in dump.items() if values.get(name) == item.value)
    return own | ({namespace for namespace, was in was_beside.items() if was} - untouched)


def _namespaces(keys: Iterable[Key]) -> set[str]:
    return {namespace for namespace, _ in keys}


def _items(dump: Dump) -> Items:
    items = [item for record in dump.records for item in (record.items("items") if record.has("items") else [record])]
    return {("/".join(part.text() for part in item.items("namespace")), item["key"].text()): item for item in items}


def _by_age(one: Items, other: Items) -> int:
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
