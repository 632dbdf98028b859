"""A run: one conversation under one set of settings, step by step."""

from datetime import date, datetime
from typing import Literal, NamedTuple, Self, get_args

from pydantic import Field, field_validator, model_validator

from memcore.model.answers import Answer
from memcore.model.edits import Edit, Override
from memcore.model.events import Event, endings
from memcore.model.findings import LOCAL_JUDGE_VERSION
from memcore.model.projects import DEFAULT_PROJECT
from memcore.model.record import Record, digest
from memcore.model.systems import DRIVEN, System
from memcore.model.units import Ending, Version
from memcore.model.version import __version__

PLANTED = "demo with planted faults"
"""The format name that sends the demo through memory/builtin/planted.py. No file is ever read in this format."""
SPACE = "live space"
"""The format of a conversation that grows through `remember`."""
BUDGET_RANGE = (20, 20_000)
LlmStage = Literal["compress", "synthesize", "retrieve"]
LLM_STAGES: tuple[LlmStage, ...] = get_args(LlmStage)
AT_THE_ENDPOINT = "endpoint:"
"""The prefix that marks an embedder as served by the endpoint."""


class Settings(Record):
    """All that decides a run's outcome, besides the conversation. A model is a hub name or a folder."""

    gate: float = Field(default=0.2, ge=0, le=1)
    """A fact that scores below this is dropped."""
    budget: int = Field(default=550, ge=BUDGET_RANGE[0], le=BUDGET_RANGE[1])
    """The most tokens of memory that an answer may read."""
    synthesis: bool = True
    """If False, every fact that passes the gate is added, with no merging or replacing."""
    planning: bool = True
    """If False, every question is one plain search."""
    consolidation: bool = False
    """Whether memory is consolidated at the end of each session."""
    half_life: int = Field(default=365, ge=1, le=36_500)
    """The days in which a unit that is not used loses half of its importance."""
    prune_below: float = Field(default=0.01, ge=0, le=1)
    max_units: int | None = Field(default=None, ge=1)
    """If memory holds more units than this, consolidation prunes the least important."""
    embedder: str = "sentence-transformers/all-MiniLM-L6-v2"
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    reader: str = "google/flan-t5-base"
    model: str | None = None
    """The large model's name at the endpoint."""
    llm: tuple[LlmStage, ...] = ()
    """The stages that use the large model. The others use the local engine."""
    fallback: bool = False
    """Whether the local engine does a task at which the large model fails."""
    window: int = Field(default=1000, ge=50, le=100_000)
    """The most tokens of dialogue in one call."""
    prompts: dict[str, str] = Field(default_factory=dict)
    """Prompts that replace the built-in ones, by task name."""
    system: System | None = None
    """Another memory system, to run in place of our pipeline. Of the other settings, only those for answers apply."""

    @field_validator("llm")
    @classmethod
    def _in_order(cls, stages: tuple[LlmStage, ...]) -> tuple[LlmStage, ...]:
        return tuple(stage for stage in LLM_STAGES if stage in stages)

    @model_validator(mode="after")
    def _has_a_model(self) -> Self:
        if self.llm and not self.model:
            raise ValueError("the llm engine needs the name of a model")
        return self

    def differences(self, other: "Settings") -> list[str]:
        return [name for name, value in self if value != getattr(other, name)]

    @property
    def uses_endpoint(self) -> bool:
        return bool(self.llm) or self.embedder.startswith(AT_THE_ENDPOINT)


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

    @classmethod
    def of(cls, system: System) -> "Origin":
        return cls(system=system.title, format=DRIVEN, has_dialogue=True)


class Phase(Record):
    """The settings and the system that made a fork's steps, up to and including the step `last`."""

    last: int
    settings: Settings
    origin: Origin | None = None


class Fork(Record):
    parent: str
    root: str
    """The id of the original run, which is not itself a fork."""
    step: int
    """The first step that the fork does not share with its parent."""
    summary: str
    """What was changed, in words."""
    edit: Edit | None = None
    overrides: tuple[Override, ...] = ()
    """The overrides of the fork's ancestors, followed by its own."""
    earlier: tuple[Phase, ...] = ()
    """The earlier ranges of steps that were made with other settings, or by another system."""


class Run(Record):
    id: str
    conversation: str
    conversation_key: str
    format: str
    settings: Settings
    created_at: datetime
    steps: int
    """How many steps are stored."""
    total_steps: int
    audited: bool
    """Whether MemLens's own audit covers every stored step."""
    judge_version: str | None = None
    """The version of the local judge that made the audit."""
    failures: int = 0
    """How many steps have a failure that was not recovered from."""
    seconds: float = 0
    """The time taken to make the run's steps, not counting any shared with a parent. 0 if unknown."""
    origin: Origin | None = None
    fork: Fork | None = None
    space: str | None = None
    """The name of the live space, if the run is one."""
    project: str = DEFAULT_PROJECT
    name: str | None = None
    """What a user called it. A fork with no name of its own has its original's."""

    @property
    def title(self) -> str:
        """What to show it as. Only `conversation` says whose run it is."""
        return self.name or self.conversation

    @property
    def has_a_current_audit(self) -> bool:
        return self.audited and self.judge_version == LOCAL_JUDGE_VERSION

    @property
    def has_an_old_audit(self) -> bool:
        return self.audited and not self.has_a_current_audit

    @property
    def is_live(self) -> bool:
        return bool(self.space or (self.origin and self.origin.live))

    @property
    def parent(self) -> str | None:
        return self.fork.parent if self.fork else None

    @property
    def root(self) -> str:
        return self.fork.root if self.fork else self.id

    def is_kin_to(self, other: "Run") -> bool:
        """Whether the runs share their input or their root run. Conversation ids prove nothing: many are "chat"."""
        return self.conversation_key == other.conversation_key or self.root == other.root

    @property
    def phases(self) -> tuple[Phase, ...]:
        own = Phase(last=self.total_steps, settings=self.settings, origin=self.origin)
        return (*(self.fork.earlier if self.fork else ()), own)

    def as_of(self, step: int) -> "Run":
        """A copy of the run with the settings and the system that made `step`."""
        phase = next((phase for phase in self.phases if step <= phase.last), self.phases[-1])
        return self.model_copy(update={"settings": phase.settings, "origin": phase.origin})

    @property
    def uses_endpoint(self) -> bool:
        return self.is_driven or any(phase.settings.uses_endpoint for phase in self.phases)

    @property
    def system(self) -> str:
        return self.origin.system if self.origin else "MemLens"

    @property
    def is_imported(self) -> bool:
        """Whether another system made its steps, be it from a file, live, or driven by MemLens."""
        return self.origin is not None

    @property
    def is_driven(self) -> bool:
        """Whether MemLens runs the other system itself, and so can ask it, and go on with it in a fork."""
        return self.settings.system is not None

    @property
    def last_imported_step(self) -> int:
        """The last step that another system made, or 0. A fork of an imported run continues with our pipeline."""
        return max((phase.last for phase in self.phases if phase.origin), default=0)

    @property
    def has_settings(self) -> bool:
        """Whether `settings` had any effect. An imported run holds the defaults, which mean nothing."""
        return not self.is_imported

    @property
    def has_dialogue(self) -> bool:
        return not self.origin or self.origin.has_dialogue

    @property
    def matches_sources(self) -> bool:
        """Whether its units were matched to the dialogue afterwards, and not extracted from it by MemLens."""
        return self.is_imported and self.has_dialogue

    @property
    def can_retry(self) -> bool:
        """Whether steps that failed can be made again."""
        return self.is_driven or not self.is_imported

    @property
    def can_override_decisions(self) -> bool:
        """Whether a fork can force or undo a merge or an update."""
        return not self.is_imported

    @property
    def can_consolidate(self) -> bool:
        """Whether its units have an importance, by which they can be pruned or pinned."""
        return not self.is_imported

    @property
    def finished(self) -> bool:
        return self.steps == self.total_steps


class Activity(NamedTuple):
    """Totals over live runs. When they change, a page that shows those runs is out of date."""

    steps: int
    audited_runs: int
    leaks: int


class Tally(Record):
    """Counts over a run's stored steps."""

    messages: int
    questions: int
    live: int
    merged: int
    updated: int
    dropped: int
    findings: int
    """The number of findings from the checks that need no gold, not counting junk."""
    dialogue_tokens: int
    memory_tokens: int
    first_day: date | None
    last_day: date | None
