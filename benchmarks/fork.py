"""Rebuilding memory in a fork at nine tenths of a file's longest conversation, beside a full build.

python -m benchmarks.fork locomo.json

The models are loaded before either is timed, and the questions are left out of both.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from memcore import Edit, Workspace, read
from memcore.model.conversation import Transcript
from tests.helpers import talk


def main(file: str, db: Path) -> None:
    conversation = max((transcript.conversation for transcript in read(file)), key=lambda c: len(c.messages))
    edit = Edit(action="remove_message", target=conversation.messages[len(conversation.messages) * 9 // 10].id)
    workspace = Workspace(db)
    workspace.fork(workspace.replay(talk("Ola: I keep bees.")).id, step=1)
    start = time.monotonic()
    run = workspace.replay(Transcript(conversation=conversation.model_copy(update={"questions": ()})))
    built = time.monotonic()
    workspace.fork(run.id, edit)
    full, fork = built - start, time.monotonic() - built
    print(json.dumps({"full_seconds": round(full, 2), "fork_seconds": round(fork, 2), "share": round(fork / full, 2)}))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], Path(folder, "traces.duckdb"))
