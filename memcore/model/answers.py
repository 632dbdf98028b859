"""How a question was answered: the search plan, what happened to each candidate, and the answer."""

from collections.abc import Collection
from typing import Literal

from memcore.model.history import ERASED, UNRECORDED, Result
from memcore.model.record import Record
from memcore.model.units import Fact, Period

Intent = Literal["lookup", "date", "as_of", "list", "multi_hop"]
Index = Literal["dense", "sparse", "symbolic"]
Fate = Literal["cut_at_fusion", "cut_by_budget", "in_context"]


class Search(Record):
    """The query that one round of retrieval sends to the three indexes."""

    query: str
    keywords: tuple[str, ...]
    people: tuple[str, ...] = ()
    entities: tuple[str, ...] = ()
    period: Period | None = None
    reason: str

    def is_about(self, fact: Fact) -> bool:
        """Whether the fact is about someone that the search names. True if the search names nobody."""
        # The extractor cannot always tell that a name is a person's, and then files it as an entity.
        return not self.people or not set(self.people).isdisjoint((*fact.people, *fact.entities))


class Plan(Record):
    intent: Intent
    search: Search
    depth: int
    """How many units each index returns, and how many are reranked."""
    history: bool
    """Whether facts that have since changed are searched too."""
    nearby: bool
    """Whether the units said just before and after the best ones are fetched too."""
    dated: bool
    """Whether the context gives the day on which each unit was said. Dates take an eighth of the token budget."""


class Hit(Record):
    rank: int
    score: float | None
    """None if an imported system reported no score."""


class Candidate(Record):
    """A version that an index returned, or that was said just before or after a high-ranking one."""

    version: str
    round: int
    hits: dict[Index, Hit]
    fused: Hit | None
    reranked: Hit | None
    fate: Fate


class Answer(Record):
    question: str
    text: str
    abstained: bool
    reason: str
    cited: tuple[str, ...]
    context: str
    """Exactly the text that the answerer was given."""
    plan: Plan | None
    """None for another system's search, of which only the results are known, and for an answer that was erased."""
    follow_ups: tuple[Search, ...]
    """The searches that followed the plan's first one."""
    candidates: tuple[Candidate, ...]
    """The candidates in rank order, best first."""
    failed: bool = False
    """Whether a call failed, so that there is neither an answer nor an abstention."""
    unmatched: tuple[Result, ...] = ()
    """What another system's search returned that is none of the run's live memories."""

    @classmethod
    def failure(cls, question: str, reason: str) -> "Answer":
        nothing = {"text": "", "context": "", "plan": None, "cited": (), "follow_ups": (), "candidates": ()}
        return cls.model_validate(
            nothing | {"question": question, "abstained": False, "reason": reason, "failed": True}
        )

    @property
    def is_erased(self) -> bool:
        return self.context == ERASED

    @property
    def is_only_a_search(self) -> bool:
        """Whether the search results were recorded but no answer was."""
        return not self.text and not self.failed

    @property
    def unmatched_text(self) -> str:
        """A line for each unmatched result."""
        return "\n".join(map(_line, self.unmatched))

    def places_of(self, positions: Collection[int]) -> tuple[tuple[int, int], ...]:
        """Where some of the unmatched results are in `unmatched_text`."""
        places, start = [], 0
        for line in map(_line, self.unmatched):
            places.append((start, start + len(line)))
            start += len(line) + 1
        return tuple(places[position] for position in sorted(positions))

    @property
    def read(self) -> set[str]:
        """The ids of the versions that were in the answer's context, or that the answer cites."""
        return {*self.cited, *(each.version for each in self.candidates if each.fate == "in_context")}


def _line(result: Result) -> str:
    return result.text or (f"The memory with the id {result.id}" if result.id else UNRECORDED)
