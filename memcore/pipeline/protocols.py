"""What the pipeline asks of an engine."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from memcore.model.answers import Plan, Search
from memcore.model.conversation import Message
from memcore.model.events import Dropped
from memcore.model.units import Fact, Unit

Vectors = NDArray[np.float32]
Terms = Callable[[str], list[str]]
"""Turns text into the words that the sparse index matches."""


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> Vectors:
        """One vector of length 1 for each text."""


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


@dataclass(frozen=True)
class Extraction:
    drafts: list[Draft] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)


class Extractor(Protocol):
    def extract(self, message: Message, earlier: Sequence[Message]) -> Extraction:
        """Depends on its arguments alone, which lets a replay resume. May raise ExtractionError."""


@dataclass(frozen=True)
class Scored:
    unit: Unit
    score: float


@dataclass(frozen=True)
class Decision:
    """What to do with a draft, other than add it. The reason must not quote anyone."""

    action: Literal["repeat", "merge", "change", "correction"]
    target: Unit
    reason: str
    text: str | None = None
    """The wording of a merge."""


class Synthesizer(Protocol):
    def decide(self, draft: Draft, neighbours: Sequence[Scored], step: int) -> Decision | None: ...


class Planner(Protocol):
    def plan(self, question: str, people: Collection[str], today: date | None) -> Plan: ...

    def follow_up(self, plan: Plan, found: Sequence[Unit]) -> Search | None:
        """A search for what `found`, best first, still lacks."""


class Reranker(Protocol):
    def score(self, query: str, texts: Sequence[str]) -> list[float]: ...


@dataclass(frozen=True)
class Reply:
    text: str | None
    """None to abstain."""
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
class Asked:
    question: str
    plan: Plan
    context: Sequence[Found]
    """The units that fit the budget, best first."""


class Answerer(Protocol):
    def answer(self, asked: Sequence[Asked]) -> list[Reply]: ...


@dataclass(frozen=True)
class Engine:
    terms: Terms
    embedder: Embedder
    extractor: Extractor
    synthesizer: Synthesizer
    planner: Planner
    reranker: Reranker
    answerer: Answerer
