"""Graphiti, on the embedded graph store Kuzu. Each call is one episode, and each memory is the fact on an edge."""

import asyncio
import logging
from datetime import UTC, datetime, time, timedelta
from pathlib import Path
from typing import Any

from adapter_support import Changes, given, is_repairing, line, of_size, raising_losses, store_path, with_defaults
from graphiti_core import Graphiti
from graphiti_core.driver.kuzu_driver import KuzuDriver
from graphiti_core.edges import EntityEdge
from graphiti_core.embedder import OpenAIEmbedder, OpenAIEmbedderConfig
from graphiti_core.errors import GroupsEdgesNotFoundError
from graphiti_core.graph_queries import get_fulltext_indices
from graphiti_core.llm_client import LLMClient, LLMConfig
from graphiti_core.llm_client.openai_generic_client import OpenAIGenericClient
from tenacity import wait_none

DEFAULTS = {"group_id": "{user}", "top_k": 10, "instructions": None}
CLIENT_OPTIONS = ("max_tokens", "structured_output_mode")
DROPPED_EDGE = "Skipping edge|Could not find source or target"
Memory = dict[str, Any]

# Graphiti waits up to two minutes after a reply that is not JSON. The recorder already waits for a busy server.
LLMClient._generate_response_with_retry.retry.wait = wait_none()


class GraphitiAdapter:
    def __init__(self, user: str, folder: Path, config: dict[str, Any]) -> None:
        self._config = with_defaults(config, DEFAULTS, *CLIENT_OPTIONS, "temperature", "embedding_dim", "db_path")
        self._group = self._config["group_id"].replace("{user}", user) if is_repairing() else "user"
        self._driver = _open(store_path(config, folder), self._group)
        embedding = OpenAIEmbedderConfig(embedding_model=self._config["embedder"], **given(config, "embedding_dim"))
        self._graphiti = Graphiti(
            graph_driver=self._driver,
            llm_client=OpenAIGenericClient(
                LLMConfig(**given(self._config, "model", "temperature")), **given(config, *CLIENT_OPTIONS)
            ),
            embedder=OpenAIEmbedder(embedding),
            max_coroutines=1,  # parallel calls finish in any order, so a rebuild would differ
        )
        self._loop, self._changes, self._episodes = asyncio.Runner(), Changes(), 0
        self._made_with_an_end: set[str] = set()
        if not is_repairing():
            for query in get_fulltext_indices(self._driver.provider):  # Graphiti searches these, but never makes them
                self._loop.run(self._driver.execute_query(query))

    def add(self, messages: list[dict[str, Any]]) -> None:
        self._episodes += 1
        adding = self._graphiti.add_episode(
            name=f"Episode {self._episodes}",
            episode_body="\n".join(map(line, messages)),
            source_description="a conversation",
            reference_time=_time_of(messages, self._episodes),
            group_id=self._group,
            custom_extraction_instructions=self._config["instructions"],
        )
        with raising_losses(logging.getLogger("graphiti_core"), DROPPED_EDGE):
            added = self._loop.run(adding)
        for edge in added.edges:
            if edge.expired_at and edge.episodes == [added.episode.uuid]:
                self._made_with_an_end.add(edge.uuid)
            self._changes.note(edge.uuid, edge.fact if self._holds(edge) else None)

    def changed(self) -> list[Memory]:
        return list(self._changes.take())

    def memories(self) -> list[Memory]:
        try:
            edges = self._loop.run(EntityEdge.get_by_group_ids(self._driver, [self._group]))
        except GroupsEdgesNotFoundError:
            return []
        return self._as_memories(sorted(edges, key=lambda edge: edge.created_at))

    def search(self, query: str) -> list[Memory]:
        finding = self._graphiti.search(query, group_ids=[self._group], num_results=self._config["top_k"])
        return self._as_memories(self._loop.run(finding))

    def update(self, id: str, text: str) -> None:
        self._loop.run(self._reword(id, text))
        self._changes.note(id, text)

    def delete(self, id: str) -> None:
        self._loop.run(EntityEdge.delete_by_uuids(self._driver, [id]))
        self._changes.note(id, None)

    def close(self) -> None:
        """Graphiti's own `close` leaves the file locked."""
        self._loop.close()
        self._driver.client.close()
        self._driver.db.close()

    async def _reword(self, id: str, text: str) -> None:
        edge = await EntityEdge.get_by_uuid(self._driver, id)
        await edge.load_fact_embedding(self._driver)
        edge.fact, size = text, len(edge.fact_embedding)
        of_size(await edge.generate_embedding(self._graphiti.embedder), size)
        await edge.save(self._driver)

    def _holds(self, edge: Any) -> bool:
        """An edge expires when a later one contradicts it, but also at once if it has an end, as in "until May"."""
        return not edge.expired_at or edge.uuid in self._made_with_an_end

    def _as_memories(self, edges: list[Any]) -> list[Memory]:
        return [{"id": edge.uuid, "text": edge.fact} for edge in edges if self._holds(edge)]


def _open(path: str, group: str) -> Any:
    driver = KuzuDriver(path)
    driver._database = group  # Graphiti reads this, and its Kuzu driver never sets it
    return driver


def _time_of(messages: list[dict[str, Any]], episode: int) -> datetime:
    """An episode must have a time. Without one it is early today, so that a rebuild's prompts are the same."""
    if at := next((message["at"] for message in messages if message["at"]), None):
        said = datetime.fromisoformat(at)
        return said if said.tzinfo else said.replace(tzinfo=UTC)
    return datetime.combine(datetime.now(UTC), time(), UTC) + timedelta(seconds=episode)
