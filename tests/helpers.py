"""Short ways to write a conversation, and to run the command."""

import json
import os
import subprocess
import sys
import uuid
from contextlib import chdir
from datetime import datetime
from pathlib import Path

from click.testing import CliRunner

from memcore.analysis.review import labelling
from memcore.analysis.review.labelling import Submission
from memcore.formats import read_source
from memcore.formats.context import Context
from memcore.formats.sources import Source
from memcore.fronts import cli
from memcore.inference.adapters import Adapter
from memcore.inference.models import Embedder, Reranker
from memcore.memory.builtin.local import local_engine
from memcore.memory.builtin.pipeline import runner
from memcore.model.conversation import Conversation, Message, Question, Transcript
from memcore.model.run import Settings
from memcore.model.units import Unit

ROOT = Path(__file__).parents[1]
MEMLENS = str(Path(sys.executable).with_name("memlens"))


def talk(*turns, ask=(), id="chat"):
    """Each turn is "Ines: text", or "2024-05-02 Ines: text". A day holds until the next, and each is a session."""
    messages, day = [], "2024-03-15"
    for turn in turns:
        speaker, _, text = turn.partition(": ")
        if speaker[0].isdigit():
            day, speaker = speaker.split(" ", 1)
        role = speaker if speaker in ("assistant", "system", "tool") else "user"
        at = datetime.fromisoformat(f"{day}T09:00")
        messages.append(Message(id=f"m{len(messages) + 1}", speaker=speaker, role=role, text=text, session=day, at=at))
    questions = [Question(id=f"q{n}", text=text, after=messages[-1].id) for n, text in enumerate(ask, 1)]
    return Transcript(conversation=Conversation(id=id, messages=messages, questions=questions))


def model_inputs(monkeypatch):
    """A list that from now on gets each text or pair that a model reads, with the model."""
    read = []

    def watch(owner, name):
        real = getattr(owner, name)

        def method(model, *arguments):
            read.extend((getattr(model, "key", model), *arguments[:-1], each) for each in arguments[-1])
            return real(model, *arguments)

        monkeypatch.setattr(owner, name, method)

    for owner, name in ((Adapter, "classify"), (Embedder, "embed"), (Reranker, "score")):
        watch(owner, name)
    return read


class Replayed:
    """A conversation taken through the real pipeline, with no database."""

    def __init__(self, *turns, ask=(), **settings):
        self.conversation = talk(*turns, ask=ask).conversation
        engine = local_engine(settings := Settings(**settings))
        self.steps = list(runner.run(self.conversation, settings, engine))
        endings = {ending.version: ending for step in self.steps for ending in step.endings()}
        self.units = [Unit(version=v, ending=endings.get(v.id)) for step in self.steps for v in step.versions]
        self.live = [unit.text for unit in self.units if unit.status == "live"]
        self.events = [event for step in self.steps for event in step.events]
        self.answers = [step.answer for step in self.steps if step.answer]

    def only(self, type):
        [event] = [event for event in self.events if event.type == type]
        return event


def memlens(*arguments, cwd=".", **environment):
    """In this process, whose models are loaded already."""
    with chdir(cwd):
        done = CliRunner().invoke(cli.memlens, list(map(str, arguments)), env=environment, catch_exceptions=False)
    return subprocess.CompletedProcess(arguments, done.exit_code, done.stdout, done.stderr)


def spawn(*arguments, **environment):
    """In a process of its own."""
    command = [MEMLENS, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | environment)


def rows(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.split("\n") if line]


def write_lines(path, *values):
    path.write_text("".join(json.dumps(value) + "\n" for value in values))
    return path


def label(trace, author, address, verdict, **details):
    submission = Submission(id=uuid.uuid4().hex, address=address, verdict=verdict, **details)
    assert labelling.record(trace, author, [submission]) == {}


def read_content(content, name):
    return Context().run(lambda context: read_source(Source.of(content, name), context))
