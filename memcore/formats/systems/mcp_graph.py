"""The knowledge graph of MCP's reference memory server: its file, or what `read_graph` returns."""

from collections.abc import Iterator, Sequence

from memcore.formats.document import Node
from memcore.formats.systems.log import Dump, Logs
from memcore.model.history import History


def recognises(node: Node) -> bool:
    is_whole = node.has("entities") and isinstance(node.value["entities"], list)
    first = node.items("entities")[:1] if is_whole else [node]
    return any(each.has("entityType") or each.has("relationType") for each in first)


def read(dumps: Sequence[Dump]) -> list[History]:
    logs = Logs("MCP memory graph", is_listing=True)
    for dump in dumps:
        for record in dump.records:
            for node in record.items("entities") + record.items("relations") if record.has("entities") else [record]:
                for text in _facts(node):
                    logs.of(node, "MCP memory", dump.stem).change(node, action="add", text=text)
    return logs.histories()


def _facts(node: Node) -> Iterator[str]:
    """The graph's names have underscores in place of spaces."""

    def name(key: str) -> str:
        return node[key].text().replace("_", " ")

    if node.has("relationType"):
        yield f"{name('from')} {name('relationType')} {name('to')}"
        return
    node.skip("Entities with no observations", not node.items("observations"))
    yield from (f"{name('name')}: {observation.text()}" for observation in node.items("observations"))
