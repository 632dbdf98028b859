"""Dumps of a LangGraph store, which LangMem uses. The store keeps no history, so changes come from comparing dumps."""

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
    logs = Logs("LangGraph store", is_listing=len(dumps) == 1)
    before: Items = {}
    ordered = sorted(map(_items, dumps), key=cmp_to_key(_by_age))
    for number, items in enumerate(ordered):
        for (namespace, key), item in sorted(items.items(), key=lambda each: _when(each[1])):
            if (namespace, key) not in before or _text(before[namespace, key]) != _text(item):
                at = item.optional_moment("updated_at", "created_at")
                logs.of(item, "LangGraph", namespace).change(item, action="upsert", id=key, text=_text(item), at=at)
        covered = _covered_namespaces(items, ordered[:number], ordered[number + 1 :])
        for namespace, key in [name for name in before if name[0] in covered and name not in items]:
            item = before.pop((namespace, key))
            logs.of(item, "LangGraph", namespace).change(item, action="delete", id=key)
        before |= items
    return logs.histories()


def _covered_namespaces(items: Items, earlier: Sequence[Items], later: Sequence[Items]) -> set[str]:
    """The namespaces in which an item that is missing from this dump counts as deleted.

    An emptied namespace does not appear in a dump, but nor does another user's. So a dump covers its own namespaces,
    and those last dumped together with one of them, unless a later dump shows them unchanged.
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
    """Orders two dumps by the update times of the items that they share. On a tie, the files' order stands."""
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
