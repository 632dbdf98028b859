"""A question's way through memory: the plan, each candidate's fate, and the answer."""

from typing import Literal

from memcore.model.history import ERASED
from memcore.model.record import Record
from memcore.model.units import Fact, Period

Intent = Literal["lookup", "date", "as_of", "list", "multi_hop"]
Index = Literal["dense", "sparse", "symbolic"]
Fate = Literal["cut_at_fusion", "cut_by_budget", "in_context"]


class Search(Record):
    """What one round asks of the three indexes."""

    query: str
    keywords: tuple[str, ...]
    people: tuple[str, ...] = ()
    entities: tuple[str, ...] = ()
    period: Period | None = None
    reason: str

    def is_about(self, fact: Fact) -> bool:
        """Whether the fact concerns someone who is asked about. Any does, if nobody is named."""
        # Only some wordings show that a name is a person's. In the others it is filed as an entity.
        return not self.people or not set(self.people).isdisjoint((*fact.people, *fact.entities))


class Plan(Record):
    intent: Intent
    search: Search
    depth: int
    """How many units each index returns, and how many are reranked."""
    history: bool
    """Whether facts that have since changed are searched too."""
    nearby: bool
    """Whether what was said next to the best units is fetched too."""
    dated: bool
    """Whether the context says on which day each unit was said, which takes an eighth of its room."""


class Hit(Record):
    rank: int
    score: float | None
    """Another system may give none."""


class Candidate(Record):
    """A version that an index returned, or that was said next to a good one."""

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
    """The rounds after the plan's own."""
    candidates: tuple[Candidate, ...]
    """Best first."""
    failed: bool = False
    """Whether a call failed, so that there is neither an answer nor an abstention."""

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
        """Whether only what was found is recorded, and not what was answered."""
        return not self.text and not self.failed

    @property
    def read(self) -> set[str]:
        """The versions that were in its context, or that it cites."""
        return {*self.cited, *(each.version for each in self.candidates if each.fate == "in_context")}
