"""The prompt tokens that building one LoCoMo conversation's memory takes, for MemLens and for Mem0.

python -m benchmarks.tokens locomo.json

Both call the same counting server on loopback, which makes a memory of each sentence that is about its speaker.
Mem0 is used as in its own LoCoMo evaluation: `add` with two messages at a time, each as "Name: text", and the
session's time as metadata. That evaluation adds everything twice, once for each speaker; here it is added once.
"""

import json
import os
import sys
import tempfile
from itertools import groupby
from pathlib import Path

from memcore import Endpoint, Settings, Workspace, read
from memcore.model.conversation import Conversation, Transcript
from memcore.model.text import count_tokens
from tests.endpoint import endpoint, says, sensible


def sent(server) -> dict[str, int]:
    """With the schema, which a server puts into the prompt. Embedding requests are not counted."""
    chats = [request for request in server.requests if "messages" in request]
    texts = [message["content"] for request in chats for message in request["messages"]]
    schemas = [json.dumps(request.get("response_format", "")) for request in chats]
    return {"calls": len(chats), "prompt_tokens": sum(map(count_tokens, texts + schemas))}


def by_memlens(conversation: Conversation, folder: Path) -> dict[str, int]:
    with endpoint() as server:
        workspace = Workspace(folder / "traces.duckdb", endpoint=Endpoint(base_url=server.url))
        run = workspace.replay(
            Transcript(conversation=conversation), Settings(llm=("compress", "synthesize"), model="m")
        )
        assert not run.failures
        return sent(server) | {"memories": len(workspace.units(run.id))}


def by_mem0(conversation: Conversation, folder: Path) -> dict[str, int]:
    os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=str(folder))
    os.environ.pop("OPENROUTER_API_KEY", None)
    from mem0 import Memory

    with endpoint() as server:
        openai = {"provider": "openai", "config": {"api_key": "none", "openai_base_url": server.url}}
        store = {"provider": "qdrant", "config": {"path": str(folder / "vectors"), "embedding_model_dims": 64}}
        memory = Memory.from_config(
            {"llm": openai, "embedder": openai, "vector_store": store, "history_db_path": ":memory:"}
        )
        user, memories = conversation.messages[0].speaker, 0
        for _, session in groupby(conversation.messages, key=lambda message: message.session):
            messages = list(session)
            for pair in (messages[start : start + 2] for start in range(0, len(messages), 2)):
                units = sensible("compress", {"messages": [each.model_dump() for each in pair]})["units"]
                server.fault = lambda *_, units=units: says({"memory": [{"text": unit["text"]} for unit in units]})
                turns = [
                    {"role": "user" if m.speaker == user else "assistant", "content": f"{m.speaker}: {m.text}"}
                    for m in pair
                ]
                memories += len(memory.add(turns, user_id=user, metadata={"timestamp": str(pair[0].at)})["results"])
        return sent(server) | {"memories": memories}


if __name__ == "__main__":
    first = read(sys.argv[1])[0].conversation.model_copy(update={"questions": ()})
    with tempfile.TemporaryDirectory() as scratch:
        counts = {"memlens": by_memlens(first, Path(scratch)), "mem0": by_mem0(first, Path(scratch))}
    print(json.dumps({"messages": len(first.messages)} | counts))
