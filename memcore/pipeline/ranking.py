"""How candidates are ordered: first by what the indexes say, and then with the reranker and their company."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from memcore.model.answers import Hit, Index, Plan
from memcore.model.units import Unit

STRONG_KEYWORD_SCORE = 4.0
"""BM25 scores are taken as shares of the best, or of this if the best is weak."""
RELEVANCE_SPREAD = 2.5
"""A unit this many of the reranker's logits below the best counts for 1/e of it."""
NEARBY_STEPS = 2
"""Reaches the same speaker's previous and next messages."""


@dataclass
class Entry:
    """A candidate on its way through a round."""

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
        """Scores, not ranks: a rank does not say whether a keyword match was strong or the best of nothing."""
        return self.meaning + 0.25 * self.keywords + 0.15 * self.timely


def rerank(entries: Sequence[Entry], plan: Plan) -> list[Entry]:
    """Best first. An answer is often in the sentence next to the one that matches, so company counts too.

    The weights are rounded from a logistic fit; docs/figures.md says to what.
    """
    best = max((entry.relevance for entry in entries if entry.relevance is not None), default=0)
    pull = {e.unit.id: math.exp((e.relevance - best) / RELEVANCE_SPREAD) for e in entries if e.relevance is not None}

    def score(entry: Entry) -> float:
        fact = entry.unit.version.fact
        company = [
            (steps_apart(entry.unit, e.unit), pull[e.unit.id]) for e in entries if e is not entry and e.unit.id in pull
        ]
        return (
            4.0 * pull.get(entry.unit.id, 0)
            + 4.5 * entry.meaning
            + 1.2 * entry.keywords
            + 2.2 * max((strength for apart, strength in company if apart == 0), default=0)
            + 1.0 * max((strength for apart, strength in company if 0 < apart <= NEARBY_STEPS), default=0)
            + 1.0 * bool(fact.entities)
            + 0.5 * entry.timely
            + 0.5 * plan.search.is_about(fact)
            + 1.5 * (plan.intent == "date" and fact.period is not None)
        )

    ranked = sorted(((score(entry), entry) for entry in entries), key=lambda pair: -pair[0])
    for rank, (total, entry) in enumerate(ranked, 1):
        entry.reranked = Hit(rank=rank, score=round(total, 2))
    return [entry for _, entry in ranked]


def steps_apart(one: Unit, other: Unit) -> float:
    """Infinite across days, since the end of one session is not about the start of the next."""
    same_day = one.version.fact.said_on == other.version.fact.said_on
    return abs(one.version.step - other.version.step) if same_day else math.inf
