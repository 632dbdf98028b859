"""What the pipeline asks of an engine."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from memcore.model.answers import Plan, Search
from memcore.model.conversation import Message
from memcore.model.errors import StepError
from memcore.model.events import Dropped, Failed
from memcore.model.units import Fact, Unit

NEIGHBOURS = 12
"""How many of the nearest live units a synthesizer is given."""
Result = TypeVar("Result")
Report = Callable[[Failed], None]
"""A callback for each failure that does not stop the work."""
Vectors = NDArray[np.float32]
Terms = Callable[[str], list[str]]
"""Turns text into the words that the sparse index matches."""


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> Vectors:
        """One vector of length 1 for each text."""


Action = Literal["add", "repeat", "merge", "change", "correction"]


@dataclass(frozen=True)
class Proposal:
    """A decision made for a whole window in advance, when its target may not have been stored yet."""

    action: Action
    target: Fact
    reason: str
    text: str | None
    """The wording of a merge, or the part of an ended target that still holds."""


@dataclass(frozen=True)
class Draft:
    """A fact that has yet to pass the gate."""

    fact: Fact
    information: float
    """How much it says, from 0 to 1, whatever is stored already."""
    definite: bool = False
    """Whether it has a detail that sets it apart from a fact in much the same words: a date, a value, a "not"."""
    corrects: bool = False
    """Whether the speaker gave it as a correction."""
    changes: float = 0
    """The probability that its words tell of a change or a correction."""
    passage: str = ""
    """The speaker's own words for it, with those that lead up to it. Empty if the change model cannot read them."""
    proposals: Sequence[Proposal] | None = None
    """What a window synthesizer decided. None leaves the draft to the engine's own synthesizer."""
    if_added: str = ""
    """The reason to record if none of the proposals applies."""
    by_hand: bool = False
    """Whether a fork put it in, so that it skips the gate."""

    @classmethod
    def written(cls, fact: Fact) -> "Draft":
        """A fact that a person wrote. Its own text is all that the change model has to read."""
        return cls(fact, information=1, changes=0.5, passage=f"{fact.speaker}: {fact.text}", by_hand=True)


@dataclass(frozen=True)
class Extraction:
    drafts: list[Draft] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    failures: list[Failed] = field(default_factory=list)


class Turn(NamedTuple):
    message: Message
    earlier: Sequence[Message]


class Extractor(Protocol):
    def extract(self, turns: Sequence[Turn]) -> list[Extraction]:
        """Each result must depend only on its own turn, so that a replay can resume."""


class Compressor(Protocol):
    def compress(self, window: Sequence[Message], earlier: Sequence[Message], known: Sequence[str]) -> list[Extraction]:
        """An extraction for each message. `known` are stored units that introduce the names in memory."""


@dataclass(frozen=True)
class Scored:
    unit: Unit
    score: float


@dataclass(frozen=True)
class Decision:
    """What to do with a draft, in the light of a stored unit."""

    action: Action
    target: Unit
    reason: str
    text: str | None = None
    """The wording of a merge."""
    remainder: tuple[str, ...] = ()
    """If only part of the target has ended, its facts that still hold."""


class Synthesizer(Protocol):
    def decide(self, draft: Draft, neighbours: Sequence[Scored], step: int) -> list[Decision]:
        """At most one decision, unless the draft ends several units. With none, it is added."""


class WindowSynthesizer(Protocol):
    def propose(self, drafts: Sequence[Draft], rivals: Sequence[Unit], report: Report) -> list[list[Proposal]]:
        """For each draft, what it does to the rivals and to earlier drafts.

        May raise StepError, as may a planner and an answerer.
        """


class Consolidator(Protocol):
    def is_lasting(self, fact: Fact) -> bool:
        """Whether it matters however seldom it comes up, as an allergy does."""

    def covers(self, kept: Fact, other: Fact) -> bool:
        """Whether `other`, which is very like `kept`, has no detail that `kept` lacks."""

    def summarise(self, facts: Sequence[Fact]) -> str | None:
        """Summarises related facts, given most typical first. None if that would lose a name, a number or a date."""


class Planner(Protocol):
    def plan(self, question: str, people: Collection[str], today: date | None) -> Plan: ...

    def follow_up(self, plan: Plan, found: Sequence[Unit], is_all: bool, today: date | None) -> Search | None:
        """A search for what `found`, best first, still lacks. `is_all` says that memory has nothing else."""


class Reranker(Protocol):
    def score(self, query: str, texts: Sequence[str]) -> list[float]: ...


@dataclass(frozen=True)
class Reply:
    text: str | None
    """The answer, or None to abstain."""
    reason: str
    cited: Sequence[Unit] = ()


@dataclass(frozen=True)
class Found:
    unit: Unit
    score: float
    relevance: float | None
    """The reranker's own logit, if it read this unit."""
    keywords: float
    """Its keyword score, as a share of the best."""


@dataclass(frozen=True)
class AnswerRequest:
    question: str
    plan: Plan
    context: Sequence[Found]
    """The units that fit the budget, best first."""
    memory_size: int | None = None
    """How many units are live."""


class Answerer(Protocol):
    def answer(self, asked: Sequence[AnswerRequest]) -> list[Reply]: ...


@dataclass(frozen=True)
class Engine:
    terms: Terms
    embedder: Embedder
    extractor: Extractor
    synthesizer: Synthesizer
    consolidator: Consolidator
    planner: Planner
    reranker: Reranker
    answerer: Answerer
    compressor: Compressor | None = None
    """If set, it is used instead of the extractor."""
    window_synthesizer: WindowSynthesizer | None = None
    """If set, it is used instead of the synthesizer."""
    concurrency: int = 0
    """How many questions to work on at once, each by itself. With 0, questions go in batches."""
    fallback: "Engine | None" = None
    """The engine that takes over a task when this one fails."""

    def attempt(self, task: str, work: Callable[["Engine"], Result], report: Report) -> Result:
        """Does `work` with this engine or, if that raises StepError, with the fallback. Without one, it raises."""
        try:
            return work(self)
        except StepError as error:
            if not self.fallback:
                raise
            report(Failed(task=task, reason=str(error), recovery="local"))
            return work(self.fallback)
