"""The edges and episodes of Graphiti, and of Zep, which is built on it. They may be in one file or two."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from memcore.formats.builder import ROLES, day_of, role_of
from memcore.formats.document import Node
from memcore.formats.systems.log import Dump, Log, Logs, split_speaker
from memcore.model.history import History, in_order

WITH_ROLE = re.compile(r"(?P<name>.*?) ?\((?P<role>\w+)\)")
UUID = ("uuid", "uuid_")
"""Zep 4's Python client writes "uuid_"."""
SAID_AT = ("valid_at", "reference_time")
LISTS = ("edges", "episodes", "messages", "items")
EXPIRED_ON_CREATION_SECONDS = 600
"""An edge that expired this soon after its creation was created with an end date, perhaps a future one.

Graphiti marks such an edge as expired at once, but a model call separates the two timestamps.
"""


def recognises(node: Node) -> bool:
    if node.has("items") and isinstance(node.value["items"], list):
        return any(map(_is_record, node.items("items")[:1]))
    return node.has("edges") or (node.has("episodes") and not _has_id(node)) or _is_record(node)


def read(dumps: Sequence[Dump]) -> list[History]:
    nodes = []
    for record in (record for dump in dumps for record in dump.records):
        for node in [record] if _has_id(record) else [node for name in LISTS for node in record.items(name)]:
            if _is_record(node):
                nodes.append(node)
            else:
                node.skip("Records that are neither edges nor episodes")
        record.skip("Entity nodes", len(record.items("nodes")))
    _report_missing([record for dump in dumps for record in dump.records if record.has("items")])
    logs = Logs("Graphiti")
    for name, group in _groups(nodes, dumps[0].stem).items():
        _read_group(group, logs.of(next(iter(group.values())), "Graphiti", name))
    return logs.histories()


def _has_id(node: Node) -> bool:
    return any(map(node.has, UUID))


def _id(node: Node) -> str:
    return node["uuid" if node.has("uuid") else "uuid_"].text()


def _is_record(node: Node) -> bool:
    return _is_edge(node) or _is_episode(node)


def _is_edge(node: Node) -> bool:
    return _has_id(node) and node.has("fact")


def _is_episode(node: Node) -> bool:
    return _has_id(node) and node.has("content") and any(map(node.has, (*SAID_AT, "source", "thread_uuid")))


def _cited(edge: Node) -> list[str]:
    return [id.text() for id in edge.items("episodes") + edge.items("episode_uuids")]


def _report_missing(pages: Sequence[Node]) -> None:
    """Reports listings that lack their last page, which is the only one without a cursor."""
    for is_listed in (_is_edge, _is_episode):
        some = [page for page in pages if any(map(is_listed, page.items("items")))]
        if some and all(page.optional_text("next_cursor") for page in some):
            some[-1].skip("Listings whose later pages were not given")


def _groups(nodes: Sequence[Node], default: str) -> dict[str, dict[str, Node]]:
    """Groups nodes by graph.

    A Zep message names only its thread, so its graph comes from an edge citing that thread.
    """

    def graph(node: Node) -> str | None:
        return node.optional_text("group_id", "graph_uuid")

    citing = {id: graph(edge) for edge in filter(_is_edge, nodes) for id in _cited(edge)}
    of_thread = {
        thread: name
        for node in nodes
        if (thread := node.optional_text("thread_uuid")) and (name := graph(node) or citing.get(_id(node)))
    }
    graphs = set(filter(None, map(graph, nodes)))
    only = graphs.pop() if len(graphs) == 1 else None
    groups: dict[str, dict[str, Node]] = defaultdict(dict)
    for node in nodes:
        thread = node.optional_text("thread_uuid")
        groups[graph(node) or (thread and of_thread.get(thread, only)) or default][_id(node)] = node
    return groups


def _read_group(nodes: dict[str, Node], log: Log) -> None:
    """Logs a graph in the order in which Graphiti learnt it. An edge follows its first episode, if that is present."""
    episodes = sorted(filter(_is_episode, nodes.values()), key=lambda node: _when(node, "created_at", *SAID_AT))
    edges = list(filter(_is_edge, nodes.values()))
    edge_times = _EdgeTimes(episodes, edges)
    timeline = [((i, -math.inf, 0), "episode", episode) for i, episode in enumerate(episodes)]
    for edge in edges:
        timeline.append(((*edge_times.start(edge), 1), "add", edge))
        if end := edge_times.end(edge):
            timeline.append(((*end, 2), "expire", edge))
        elif edge.has("invalid_at"):
            edge.skip("End dates that lie after the last record")
    for _, action, node in sorted(timeline, key=lambda each: each[0]):
        if action == "episode":
            _read_episode(node, log)
            continue
        times = ("created_at", "expired_at", "invalid_at") if action == "expire" else ("created_at",)
        at = max(filter(None, map(node.optional_moment, times)), key=in_order, default=None)
        log.change(
            node,
            action=action,
            id=_id(node),
            text=node["fact"].text(),
            at=None if episodes else at,
            sources=list(filter(log.has_message, _cited(node))),
            valid_from=_day(node, "valid_at"),
            valid_until=_day(node, "invalid_at"),
        )


class _EdgeTimes:
    """Works out after which episode, and when, an edge starts and ends. Graphiti may learn of things much later."""

    def __init__(self, episodes: Sequence[Node], edges: Sequence[Node]) -> None:
        self._position = {_id(episode): i for i, episode in enumerate(episodes)}
        self._learnt = [_when(episode, "created_at", *SAID_AT) for episode in episodes]
        self._said = [_when(episode, *SAID_AT, "created_at") for episode in episodes]
        made = [_when(edge, "created_at") for edge in edges if edge.has("created_at")]
        self._last_made = max(made, default=-math.inf)

    def start(self, edge: Node) -> tuple[int, float]:
        made = _when(edge, "created_at")
        sources = [self._position[id] for id in _cited(edge) if id in self._position]
        return min(sources, default=bisect_right(self._learnt, made) - 1), made

    def end(self, edge: Node) -> tuple[int, float] | None:
        """An edge ends once Graphiti knows of the end and its date has come. Returns None if it still holds."""
        (start, made), until = self.start(edge), _when(edge, "invalid_at")
        known, position = made, start
        if edge.has("expired_at"):
            known = max(made, expired := _when(edge, "expired_at"))
            position = max(start, bisect_right(self._learnt, expired) - 1)
        if until == math.inf:
            return (position, known) if edge.has("expired_at") else None
        if not self._said:
            has_come = until <= max(self._last_made, known if edge.has("expired_at") else -math.inf)
            return (position, max(known, until)) if has_come else None
        for later in range(max(position, 0), len(self._said)):
            if until <= self._said[later] < math.inf:
                return (position, known) if position < 0 and until <= known else (later, known)
        # No episode is that late. If the edge was ended after its creation, the episode that ended it is missing.
        was_ended = until <= known and (position > start or known - made > EXPIRED_ON_CREATION_SECONDS)
        return (position, known) if was_ended else None


def _read_episode(node: Node, log: Log) -> None:
    text, at = node["content"].text(), node.optional_moment(*SAID_AT, "created_at")
    name, role = _sender(node)
    actor, said = split_speaker(text) if node.optional_text("source") in (None, "message") else (None, text)
    if actor:
        both = WITH_ROLE.fullmatch(actor)
        written_name, written_role = (both["name"], both["role"]) if both else (actor, role)
        if not (name or role) or written_name.lower() == (name or role or "").lower():  # so not "Note: ..."
            name, role, text = written_name, written_role, said
    known = ROLES.get((role or "").lower()) or role_of(name or "User")
    log.message(node, text=text, role=known, speaker=name, id=_id(node), session=day_of(at), at=at)


def _sender(episode: Node) -> tuple[str | None, str | None]:
    """Returns the sender's name and role. Before version 4, Zep's "role" held the name."""
    name, role = episode.optional_text("role_name"), episode.optional_text("role")
    if name or (not episode.has("role_type") and role in (*ROLES, "norole")):
        return name or episode.optional_text("name"), role
    return role, episode.optional_text("role_type")


def _when(node: Node, *keys: str) -> float:
    return in_order(node.optional_moment(*keys))


def _day(node: Node, key: str) -> date | None:
    return moment.date() if (moment := node.optional_moment(key)) else None
