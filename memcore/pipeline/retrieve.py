"""Stage 3: plan, search three ways, fuse, rerank, fit the budget, and answer."""

from dataclasses import dataclass, field
from datetime import date
from itertools import chain, zip_longest

from memcore.model.answers import Answer, Candidate, Fate, Hit, Index, Plan, Search
from memcore.model.units import Unit
from memcore.pipeline import context
from memcore.pipeline.memory import Memory
from memcore.pipeline.protocols import Engine, Scored

ABSTENTION = "Not in memory"
# Reciprocal rank fusion's constant (Cormack et al., 2009).
FUSION_OFFSET = 60
# How much a place in the fused order counts, beside the reranker's logit.
FUSION_WEIGHT = 60
# How many of a second round's finds go to the front, since the first round's question would rank them low.
FOLLOW_UP_SEATS = 3


@dataclass
class _Entry:
    """A candidate on its way through one round."""

    unit: Unit
    round: int
    hits: dict[Index, Hit] = field(default_factory=dict)
    fused_rank: int = 0
    reranked: Hit | None = None

    @property
    def fused_score(self) -> float:
        return sum(1 / (FUSION_OFFSET + hit.rank) for hit in self.hits.values())

    def candidate(self, in_context: bool) -> Candidate:
        fate: Fate = "in_context" if in_context else "cut_by_budget" if self.reranked else "cut_at_fusion"
        return Candidate(
            version=self.unit.id,
            round=self.round,
            hits=self.hits,
            fused=Hit(rank=self.fused_rank, score=round(self.fused_score, 4)),
            reranked=self.reranked,
            fate=fate,
        )


def answer(question: str, memory: Memory, engine: Engine, budget: int, today: date | None) -> Answer:
    plan = engine.planner.plan(question, memory.symbols.people, today)
    entries = _round(1, plan.search, plan, plan.depth, memory, engine)
    chosen = _fit(entries, budget)
    follow_up = engine.planner.follow_up(plan, [scored.unit for scored in chosen])
    if follow_up:
        entries = _interleave(entries, _round(2, follow_up, plan, 2 * FOLLOW_UP_SEATS, memory, engine))
        chosen = _fit(entries, budget)
    reply = engine.answerer.answer(question, plan, chosen)
    in_context = {scored.unit.id for scored in chosen}
    return Answer(
        question=question,
        text=reply.text or ABSTENTION,
        abstained=not reply.text,
        reason=reply.reason,
        cited=tuple(unit.id for unit in reply.cited),
        context=context.render(scored.unit for scored in chosen),
        plan=plan,
        follow_ups=(follow_up,) if follow_up else (),
        candidates=tuple(entry.candidate(entry.unit.id in in_context) for entry in entries),
    )


def _round(number: int, search: Search, plan: Plan, depth: int, memory: Memory, engine: Engine) -> list[_Entry]:
    """Everything that the indexes return: the reranked first, and then those that fusion cut."""
    found: dict[str, _Entry] = {}
    vector = engine.embedder.embed([search.query])[0]
    for index, ranking in memory.search(search, vector, depth, plan.history).items():
        for rank, scored in enumerate(ranking, 1):
            entry = found.setdefault(scored.unit.id, _Entry(scored.unit, number))
            entry.hits[index] = Hit(rank=rank, score=round(scored.score, 3))

    fused = sorted(found.values(), key=lambda entry: -entry.fused_score)
    for rank, entry in enumerate(fused, 1):
        entry.fused_rank = rank

    kept = fused[:depth]
    relevance = engine.reranker.score(search.query, [context.render([entry.unit]) for entry in kept])
    scores = [score + FUSION_WEIGHT * entry.fused_score for entry, score in zip(kept, relevance, strict=True)]
    reranked = sorted(zip(kept, scores, strict=True), key=lambda pair: -pair[1])
    for rank, (entry, score) in enumerate(reranked, 1):
        entry.reranked = Hit(rank=rank, score=round(score, 2))
    return [entry for entry, _ in reranked] + fused[depth:]


def _interleave(first: list[_Entry], second: list[_Entry]) -> list[_Entry]:
    """Seats the second round's best among the first's. A unit keeps its better place."""
    leaders = {entry.unit.id for entry in first[:1]}
    seated = [entry for entry in second if entry.reranked and entry.unit.id not in leaders][:FOLLOW_UP_SEATS]
    merged: dict[str, _Entry] = {}
    for entry in filter(None, chain(*zip_longest(first, seated), second)):
        merged.setdefault(entry.unit.id, entry)
    return list(merged.values())


def _fit(entries: list[_Entry], budget: int) -> list[Scored]:
    reranked = {entry.unit.id: Scored(entry.unit, entry.reranked.score) for entry in entries if entry.reranked}
    return [reranked[unit.id] for unit in context.fit((scored.unit for scored in reranked.values()), budget)]
