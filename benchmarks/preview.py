"""The memory that it takes to preview a ChatGPT export of 200 MB, which this makes up.

python -m benchmarks.preview
"""

import json
import random
import resource
import subprocess
import tempfile
import time
from pathlib import Path

from tests.browser.harness import MEMLENS

MEGABYTES = 200
WORDS = ["garden", "recipe", "Python", "holiday", "the", "and", "my", "about", "should", "café", "🙂"]


def chat(number: int, chance: random.Random) -> dict[str, object]:
    """Most messages have an emoji, which makes Python use four bytes for each of their characters."""
    mapping: dict[str, object] = {"0": {"parent": None, "message": None}}
    for turn in range(1, 21):
        role, length = ("user", 20) if turn % 2 else ("assistant", 200)
        content = {"content_type": "text", "parts": [" ".join(chance.choices(WORDS, k=length))]}
        message = {"author": {"role": role}, "create_time": 1.7e9 + 3600 * number + turn, "content": content}
        mapping[str(turn)] = {"parent": str(turn - 1), "message": message}
    return {"title": f"Chat {number}", "current_node": "20", "mapping": mapping}


def main(export: Path) -> None:
    chance, chats = random.Random(0), 0
    with export.open("w", encoding="utf-8") as file:
        while file.tell() < MEGABYTES * 2**20:
            file.write((", " if chats else "[") + json.dumps(chat(chats := chats + 1, chance), ensure_ascii=False))
        file.write("]")
    start = time.monotonic()
    done = subprocess.run([*MEMLENS, "replay", export, "--preview"], check=True, capture_output=True)
    assert len(json.loads(done.stdout)["parts"]) == chats
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
    print(json.dumps({"chats": chats, "seconds": round(time.monotonic() - start), "peak_megabytes": peak}))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder, "conversations.json"))
