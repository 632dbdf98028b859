"""How candidates are ordered: first by what the indexes say, and then with the reranker and their neighbours."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from memcore.model.answers import Hit, Index, Plan
from memcore.model.units import Unit

STRONG_KEYWORD_SCORE = 4.0
"""BM25 scores are divided by the best score, or by this if the best is lower."""
RELEVANCE_SPREAD = 2.5
"""A unit whose reranker logit is this far below the best gets 1/e of the best unit's relevance."""
NEARBY_STEPS = 2
"""Two steps reach the same speaker's previous and next messages."""


@dataclass
class Entry:
    """A candidate unit, with the scores that it collects during a search round."""

    unit: Unit
    round: int
    hits: dict[Index, Hit] = field(default_factory=dict)
    meaning: float = 0
    keywords: float = 0
    timely: bool = False
    fused_rank: int = 0
    relevance: float | None = None
    """The reranker's logit, if it read this one."""
    reranked: Hit | None = None

    @property
    def fused_score(self) -> float:
        """Adds scores, not ranks: a rank does not say whether a keyword match was strong or only the least weak."""
        return self.meaning + 0.25 * self.keywords + 0.15 * self.timely


class Signals(NamedTuple):
    """The features that rank a candidate. Neighbours count, since an answer is often next to the matching sentence."""

    relevance: float
    meaning: float
    keywords: float
    same_message: float
    nearby_message: float
    has_entities: float
    timely: float
    is_about_them: float
    gives_a_date: float


# From benchmarks.fit_retrieval.
WEIGHTS = Signals(
    relevance=2.7,
    meaning=2.7,
    keywords=2.0,
    same_message=3.3,
    nearby_message=1.5,
    has_entities=1.5,
    timely=2.4,
    is_about_them=1.4,
    gives_a_date=4.3,
)


def rerank(entries: Sequence[Entry], plan: Plan) -> list[Entry]:
    """Scores the entries and returns them, best first."""
    scores = (sum(map(math.prod, zip(WEIGHTS, each, strict=True))) for each in signals(entries, plan))
    ranked = sorted(zip(scores, entries, strict=True), key=lambda pair: -pair[0])
    for rank, (total, entry) in enumerate(ranked, 1):
        entry.reranked = Hit(rank=rank, score=round(total, 2))
    return [entry for _, entry in ranked]


def signals(entries: Sequence[Entry], plan: Plan) -> Iterator[Signals]:
    best = max((entry.relevance for entry in entries if entry.relevance is not None), default=0)
    pull = {e.unit.id: math.exp((e.relevance - best) / RELEVANCE_SPREAD) for e in entries if e.relevance is not None}
    for entry in entries:
        fact = entry.unit.version.fact
        others = [
            (steps_apart(entry.unit, e.unit), pull[e.unit.id]) for e in entries if e is not entry and e.unit.id in pull
        ]
        yield Signals(
            relevance=pull.get(entry.unit.id, 0),
            meaning=entry.meaning,
            keywords=entry.keywords,
            same_message=max((strength for apart, strength in others if apart == 0), default=0),
            nearby_message=max((strength for apart, strength in others if 0 < apart <= NEARBY_STEPS), default=0),
            has_entities=bool(fact.entities),
            timely=entry.timely,
            is_about_them=plan.search.is_about(fact),
            gives_a_date=plan.intent == "date" and fact.period is not None,
        )


def steps_apart(one: Unit, other: Unit) -> float:
    """The distance in steps. It is infinite across days, since one session's end is unrelated to the next's start."""
    same_day = one.version.fact.said_on == other.version.fact.said_on
    return abs(one.version.step - other.version.step) if same_day else math.inf
