"""Graphiti's, and so Zep's, edges and episodes: in one file or in two."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from memcore.model.history import History, in_order
from memcore.readers.builder import ROLES, day_of, role_of
from memcore.readers.document import Node
from memcore.readers.systems.log import Dump, Log, Logs, split_speaker

WITH_ROLE = re.compile(r"(?P<name>.*?) ?\((?P<role>\w+)\)")


def recognises(node: Node) -> bool:
    return node.has("edges") or (node.has("episodes") and not node.has("uuid")) or _is_edge(node) or _is_episode(node)


def read(dumps: Sequence[Dump]) -> list[History]:
    groups: dict[str, dict[str, Node]] = defaultdict(dict)
    for record in (record for dump in dumps for record in dump.records):
        for node in [record] if record.has("uuid") else record.items("edges") + record.items("episodes"):
            if _is_edge(node) or _is_episode(node):
                groups[node.optional_text("group_id") or dumps[0].stem][node["uuid"].text()] = node
            else:
                node.skip("Records that are neither edges nor episodes")
        record.skip("Entity nodes", len(record.items("nodes")))
    logs = Logs("Graphiti")
    for group, nodes in groups.items():
        _read_group(nodes, logs.of(next(iter(nodes.values())), "Graphiti", group))
    return logs.histories()


def _is_edge(node: Node) -> bool:
    return node.has("uuid") and node.has("fact")


def _is_episode(node: Node) -> bool:
    return node.has("uuid") and node.has("content") and any(map(node.has, ("valid_at", "source")))


def _read_group(nodes: dict[str, Node], log: Log) -> None:
    """In the order in which Graphiti learnt things. An edge goes with its first episode, if that is here."""
    episodes = sorted(filter(_is_episode, nodes.values()), key=lambda node: _when(node, "created_at", "valid_at"))
    position = {episode["uuid"].text(): i for i, episode in enumerate(episodes)}
    times = [_when(episode, "created_at", "valid_at") for episode in episodes]
    timeline = [((i, -math.inf, 0), "episode", episode) for i, episode in enumerate(episodes)]
    for edge in filter(_is_edge, nodes.values()):
        made = _when(edge, "created_at")
        sources = [position[id.text()] for id in edge.items("episodes") if id.text() in position]
        start = min(sources, default=bisect_right(times, made) - 1)
        timeline.append(((start, made, 1), "add", edge))
        if edge.has("expired_at") or _when(edge, "invalid_at") <= made < math.inf:  # not one that is to end later
            ended = _when(edge, "expired_at", "created_at")
            end = bisect_right(times, ended) - 1 if edge.has("expired_at") else start
            timeline.append(((max(start, end), max(made, ended), 2), "expire", edge))
    for _, action, node in sorted(timeline, key=lambda each: each[0]):
        if action == "episode":
            _read_episode(node, log)
            continue
        log.change(
            node,
            action=action,
            id=node["uuid"].text(),
            text=node["fact"].text(),
            at=None if episodes else node.optional_moment(*["expired_at"] * (action == "expire"), "created_at"),
            sources=[id.text() for id in node.items("episodes") if log.has_message(id.text())],
            valid_from=_day(node, "valid_at"),
            valid_until=_day(node, "invalid_at"),
        )


def _read_episode(node: Node, log: Log) -> None:
    content, at = node["content"].text(), node.optional_moment("valid_at", "created_at")
    actor, text = split_speaker(content) if node.optional_text("source") in (None, "message") else (None, content)
    name, role = actor or node.optional_text("role") or "User", node.optional_text("role_type")
    if both := WITH_ROLE.fullmatch(name):
        name, role = both["name"], both["role"]
    role = ROLES.get((role or "").lower()) or role_of(name)
    log.message(node, text=text, role=role, speaker=name, id=node["uuid"].text(), session=day_of(at), at=at)


def _when(node: Node, *keys: str) -> float:
    return in_order(node.optional_moment(*keys))


def _day(node: Node, key: str) -> date | None:
    return moment.date() if (moment := node.optional_moment(key)) else None
