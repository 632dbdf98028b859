"""The yardstick for `benchmarks.driving`: a plain script that feeds a conversation to Mem0, a session at a time.

python -m benchmarks.direct_mem0 FILE FOLDER DIMENSIONS

It prints the number of memories. It imports nothing of MemLens.
"""

import json
import sys
from itertools import groupby
from pathlib import Path

from mem0 import Memory


def main(file: str, folder: str, dimensions: str) -> None:
    store = {"provider": "qdrant", "config": {"path": f"{folder}/qdrant", "embedding_model_dims": int(dimensions)}}
    memory, added = Memory.from_config({"vector_store": store, "history_db_path": f"{folder}/history.db"}), 0
    for _, session in groupby(json.loads(Path(file).read_text())["messages"], lambda message: message["session"]):
        messages = [{"role": message["role"], "content": message["text"]} for message in session]
        added += len(memory.add(messages, user_id="ada")["results"])
    print(added)


if __name__ == "__main__":
    main(*sys.argv[1:])
