"""The histories and databases that the benchmarks run on. They are kept in a folder, and made only once."""

import json
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from memcore import Settings, Workspace, read
from memcore.formats.chats import native
from memcore.lab import demo
from memcore.model.run import Run, Step
from memcore.services.spaces.space import Space
from memcore.services.workspace import database_of, open_runs, open_trace
from memcore.store import spaces, writing

MEMLENS = Path(sys.executable).with_name("memlens")
PEAK_MEMORY_SCRIPT = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
"""A child inherits its parent's peak memory, so the command is started from this small script instead."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: int


def cost_of(*command: object) -> Cost:
    start = time.monotonic()
    done = subprocess.run([sys.executable, "-c", PEAK_MEMORY_SCRIPT, *map(str, command)], stdout=subprocess.PIPE)
    if done.returncode:
        raise SystemExit(f"This failed: {command}")
    return Cost(time.monotonic() - start, round(int(done.stdout) * (1 if sys.platform == "darwin" else 1024) / 1e6))


@dataclass(frozen=True)
class Fixtures:
    folder: Path

    @property
    def long_runs(self) -> Workspace:
        return Workspace(self.folder / "long.duckdb")

    def history(self, tokens: int, seed: int = 0) -> Path:
        if not (file := self.folder / f"{tokens}-{seed}.json").exists():
            cost_of(MEMLENS, "generate", "--tokens", tokens, "--seed", seed, "-o", file)
        return file

    def unasked(self, tokens: int) -> Path:
        """A history without its questions, whose cost is the same at any length."""
        conversation = read(self.history(tokens))[0].conversation
        (file := self.folder / f"{tokens}-unasked.json").write_text(conversation.model_dump_json(exclude={"questions"}))
        return file

    def claims(self) -> Path:
        """A file for `memlens check`: each session with its gold memories and the assistant's false claims."""
        [story], lines = read(self.history(100_000)), []
        messages = native.write(story.conversation, story.gold)["messages"]
        for session in dict.fromkeys(point.session for point in story.gold.memories):
            memories = [point.text for point in story.gold.memories if point.session == session]
            said = [message for message in messages if message["session"] == session]  # type: ignore[attr-defined]
            lines.append(json.dumps({"id": session, "messages": said, "memories": memories}))
        (file := self.folder / "claims.jsonl").write_text("\n".join(lines))
        return file

    def replayed(self, tokens: int, seed: int = 0) -> Run:
        return self.long_runs.replay(read(self.history(tokens, seed))[0])

    def crowded(self) -> Run:
        """An audited run of a million tokens, in a database of 200 runs."""
        workspace, run = self.long_runs, self.replayed(1_000_000)
        story, steps = demo.CLEAN.story(), list(demo.CLEAN.recorded_steps())
        for number in range(len(workspace.runs()), 200):
            copy = story.model_copy(
                update={"conversation": story.conversation.model_copy(update={"id": f"chat {number}"})}
            )
            [made] = open_runs(workspace, [copy], Settings())
            writing.append_steps(database_of(workspace), made.id, steps)
        return run if run.audited else workspace.audit(run.id)

    def space(self, units: int, folder: Path) -> Space:
        """A space in a new file, made of the long run's first steps, up to where `units` units are live."""
        source = open_trace(self.long_runs, self.replayed(1_000_000).id)
        versions, workspace = source.embedded_units(source.run.steps), Workspace(folder / f"space-{units}.duckdb")
        last = [unit for unit, _ in versions if not unit.ending][units - 1].version.step
        made = defaultdict(dict)
        for unit, vector in versions:
            made[unit.version.step][unit.version] = vector
        script, events, answers = source.script(last=last), source.events(last=last), source.answers(last=last)
        steps = [
            Step(
                number=number,
                question=item.id if item.id in answers else None,
                answer=answers.get(item.id),
                events=events[number],
                versions=tuple(made[number]),
                embeddings={version.id: vector for version, vector in made[number].items()},
            )
            for number, item in script.items()
        ]
        position = spaces.create(database_of(workspace), "default", Settings())
        spaces.extend(database_of(workspace), position, script, steps)
        return workspace.space()
