"""The time and memory that it takes to build memory from a file's longest conversation.

python -m benchmarks.build locomo.json
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import memcore


def main(file: str) -> None:
    conversation = max((transcript.conversation for transcript in memcore.read(file)), key=lambda c: len(c.messages))
    with tempfile.TemporaryDirectory() as folder:
        messages = Path(folder, "messages.json")
        messages.write_text(conversation.model_dump_json(exclude={"questions"}), encoding="utf-8")
        command = [Path(sys.executable).with_name("memlens"), "replay", messages, "--no-audit"]
        start = time.monotonic()
        subprocess.run([*command, "--db", Path(folder, "traces.duckdb")], check=True, stdout=subprocess.DEVNULL)
        seconds = time.monotonic() - start
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    figures = {"messages": len(conversation.messages), "seconds": round(seconds, 1), "peak_mb": round(peak / 1e6)}
    print(json.dumps(figures))


if __name__ == "__main__":
    main(sys.argv[1])
