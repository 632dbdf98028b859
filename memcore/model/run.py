"""A run: one conversation under one set of settings, step by step."""

from datetime import date, datetime

from pydantic import Field

from memcore.model.answers import Answer
from memcore.model.events import Event, endings
from memcore.model.record import Record, digest
from memcore.model.units import Ending, Version
from memcore.model.version import __version__

BUDGET_RANGE = (20, 20_000)


class Settings(Record):
    """All that decides a run's outcome, besides the conversation. A model is a hub name or a folder."""

    gate: float = Field(default=0.2, ge=0, le=1)
    """A fact that scores below this is dropped."""
    budget: int = Field(default=550, ge=BUDGET_RANGE[0], le=BUDGET_RANGE[1])
    """The most tokens of memory that an answer may read."""
    synthesis: bool = True
    """Without it, every fact that passes the gate is added."""
    planning: bool = True
    """Without it, every question is one plain search."""
    embedder: str = "sentence-transformers/all-MiniLM-L6-v2"
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    reader: str = "google/flan-t5-base"


def run_id(transcript_key: str, settings: Settings) -> str:
    return digest(transcript_key, settings.model_dump_json(), __version__)


class Step(Record):
    """One message or one question, and what came of it. Steps count from 1."""

    number: int
    message: str | None = None
    question: str | None = None
    events: tuple[Event, ...]
    versions: tuple[Version, ...] = ()
    embeddings: dict[str, bytes] = Field(default_factory=dict)
    """For each new version, its vector as little-endian float16."""
    answer: Answer | None = None

    model_config = Record.model_config | {"ser_json_bytes": "base64", "val_json_bytes": "base64"}

    def endings(self) -> list[Ending]:
        return [ending for event in self.events for ending in endings(event, self.number)]


class Origin(Record):
    """Where a run came from, if MemLens's own pipeline did not make it."""

    system: str
    format: str
    has_dialogue: bool
    live: bool = False
    skipped: tuple[str, ...] = ()
    """What its files held that was not imported."""


class Run(Record):
    id: str
    conversation: str
    conversation_key: str
    settings: Settings
    created_at: datetime
    steps: int
    """How many steps are stored."""
    total_steps: int
    audited: bool
    """Whether MemLens's own audit covers every stored step."""
    origin: Origin | None = None

    @property
    def system(self) -> str:
        return self.origin.system if self.origin else "MemLens"

    @property
    def finished(self) -> bool:
        return self.steps == self.total_steps


class Tally(Record):
    """A run in numbers, over the steps that are stored."""

    messages: int
    questions: int
    live: int
    merged: int
    updated: int
    dropped: int
    findings: int
    """Of the checks that need no gold."""
    dialogue_tokens: int
    memory_tokens: int
    first_day: date | None
    last_day: date | None
