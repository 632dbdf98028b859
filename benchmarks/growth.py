"""Times a project's first audit, and its audit after 1% more messages.

python -m benchmarks.growth FOLDER [--users N] [--verify]

Each user is a generated history, beside a store that keeps every fact and every false claim of the assistant, and
updates nothing. The new messages come from a few users, or one from each. Each audit is a whole process.
"""

import argparse
import json
import resource
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

from memcore import Workspace
from memcore.lab.generating import generate
from memcore.language import words

MEMLENS = Path(sys.executable).with_name("memlens")
PROJECT, USERS, TOKENS = "growth", 150, 3_000
MESSAGES_PER_USER, NEW_IN_A_SITTING = 100, 20
Turn = list[dict[str, object]]
"""The events of one message: the message, and the memories that were made of it."""


def turns(user: int) -> list[Turn]:
    history = generate(TOKENS, seed=user)
    messages, made = history.conversation.messages, defaultdict(list)
    for memory in history.gold.memories:
        terms, said = words.term_set(memory.text), [each for each in messages if each.session == memory.session]
        source = max(said, key=lambda each: (len(terms & words.term_set(f"{each.speaker} {each.text}")), each.role))
        made[source.id].append(memory.text)
    found = []
    for message in messages:
        said = message.model_dump(mode="json", include={"speaker", "role", "text", "session"}) | {"type": "message"}
        added = [{"type": "add", "id": f"{message.id}-{n}", "text": text} for n, text in enumerate(made[message.id])]
        found.append([event | {"user": f"user-{user}", "at": str(message.at)} for event in (said, *added)])
    return found


def run(database: Path, *arguments: object) -> None:
    command = [MEMLENS, *map(str, arguments), "--project", PROJECT, "--db", database]
    if (done := subprocess.run(command, capture_output=True, text=True, check=False)).returncode:
        sys.exit(done.stderr)


def add(database: Path, new: list[Turn]) -> None:
    log = database.with_suffix(".jsonl")
    log.write_text("".join(json.dumps(event) + "\n" for turn in new for event in turn))
    run(database, "import", log, "--no-audit")


def audit(database: Path) -> dict[str, float]:
    def clocks() -> tuple[float, float]:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.monotonic(), used.ru_utime + used.ru_stime

    before = clocks()
    run(database, "audit")
    return {name: end - start for name, start, end in zip(("seconds", "cpu_seconds"), before, clocks(), strict=True)}


def risks(database: Path) -> dict[tuple[object, ...], float]:
    workspace = Workspace(database)
    return {
        (each.conversation, finding.kind, finding.step, finding.version, finding.words, finding.evidence): finding.risk
        for each in workspace.runs()
        for finding in workspace.findings(each.id)
    }


def differences(grown: Path, fresh: Path) -> dict[str, float]:
    one, other = risks(grown), risks(fresh)
    gap = max((abs(one[key] - other[key]) for key in one.keys() & other.keys()), default=0)
    return {"findings": len(other), "differing": len(one.keys() ^ other.keys()), "largest_gap_in_risk": gap}


def report(name: str, events: list[Turn], figures: dict[str, float]) -> None:
    sizes = {"messages": len(events), "memories": sum(len(turn) - 1 for turn in events)}
    print(json.dumps({"audit": name} | sizes | {key: round(value, 3) for key, value in figures.items()}), flush=True)


def main(folder: Path, users: int, verify: bool) -> None:
    def empty(name: str) -> Path:
        (database := folder / f"growth-{name}.duckdb").unlink(missing_ok=True)
        return database

    folder.mkdir(parents=True, exist_ok=True)
    histories = [turns(user) for user in range(users)]
    old = [turn for history in histories for turn in history[:MESSAGES_PER_USER]]
    add(first := empty("first"), old)
    report("first", old, yardstick := audit(first))
    for name, each in (("few", NEW_IN_A_SITTING), ("all", 1)):
        new = [turn for history in histories for turn in history[MESSAGES_PER_USER:][:each]][: len(old) // 100]
        add(grown := Path(shutil.copy(first, empty(name))), new)
        figures = audit(grown)
        figures |= {key.replace("seconds", "ratio"): figures[key] / yardstick[key] for key in yardstick}
        if verify:
            add(fresh := empty("fresh"), old + new)
            audit(fresh)
            figures |= differences(grown, fresh)
        report(f"after more from {name}", new, figures)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--users", type=int, default=USERS)
    parser.add_argument("--verify", action="store_true", help="Compare the findings with those of a fresh audit.")
    main(**vars(parser.parse_args()))
