"""How often `memlens blame` finds the memory behind a reply: `python -m benchmarks.blame [tuning|test]`.

blame.jsonl has each user's memories, and model-labelled replies that each rest on one of them. All the users are
imported as one project. The weights were chosen on the replies of the tuning half, and the figures are of the other.
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from memcore import Workspace
from memcore.analysis.audit.judge import Judge
from memcore.language.words import terms
from memcore.memory.builtin.pipeline.indexes import SparseIndex
from memcore.services.blaming.search import Among, search
from memcore.services.blaming.suspects import explain

USERS = Path(__file__).with_name("blame.jsonl")
PROJECT, TOP = "blame", 3
Memory = tuple[str, str]
"""A user, and a text."""


def by_blame(workspace: Workspace, reply: str, user: str | None) -> list[Memory]:
    leads = search(workspace, Among(PROJECT, user), reply).leads
    return [(each.run.conversation, each.unit.text) for each in explain(workspace, leads, TOP)]


def by_bm25(memories: list[Memory], reply: str) -> list[Memory]:
    index = SparseIndex()
    for _, text in memories:
        index.add(terms(text))
    return [memories[row] for row, _ in index.search(terms(reply), TOP, np.ones(len(memories), np.bool_))]


def by_embedding(memories: list[Memory], reply: str, judge: Judge) -> list[Memory]:
    cosines = judge.embed([text for _, text in memories]) @ judge.embed([reply])[0]
    return [memories[row] for row in np.argsort(-cosines)[:TOP]]


def imported(memories: list[Memory], folder: Path) -> Workspace:
    events = ({"type": "add", "user": user, "id": str(id), "text": text} for id, (user, text) in enumerate(memories))
    (log := folder / "log.jsonl").write_text("\n".join(map(json.dumps, events)))
    workspace = Workspace(folder / "blame.duckdb")
    workspace.import_files(log, project=PROJECT)
    return workspace


def main(half: str = "test") -> None:
    users = [json.loads(line) for line in USERS.read_text(encoding="utf-8").splitlines()]
    every = [(user["user"], text) for user in users for text in user["memories"]]
    cases = [(user["user"], case) for user in users if user["half"] == half for case in user["replies"]]
    kinds, judge = Counter(case["kind"] for _, case in cases), Judge()
    print(json.dumps({"users": len(users), "memories": len(every), "replies": len(cases), "kinds": kinds}))
    with tempfile.TemporaryDirectory() as folder:
        workspace = imported(every, Path(folder))
        for scope in ("one user", "project"):
            first, found = Counter[str](), {name: Counter[str]() for name in ("blame", "bm25", "embedding")}
            for name, case in cases:
                user, reply, right = name if scope == "one user" else None, case["reply"], (name, case["memory"])
                memories = [memory for memory in every if user in (None, memory[0])]
                rankings = {
                    "blame": by_blame(workspace, reply, user),
                    "bm25": by_bm25(memories, reply),
                    "embedding": by_embedding(memories, reply, judge),
                }
                for method, ranking in rankings.items():
                    first[method] += ranking[:1] == [right]
                    found[method][case["kind"]] += right in ranking
            for method, by_kind in found.items():
                figures = {"top_1": first[method], "top_3": by_kind.total(), "top_3_by_kind": by_kind}
                print(json.dumps({"scope": scope, "method": method} | figures), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
