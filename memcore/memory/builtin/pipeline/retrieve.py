"""Stage 3: plan, search three ways, fuse, rerank, fit the budget, and answer."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import chain, zip_longest

from memcore.memory.builtin.pipeline import context, ranking
from memcore.memory.builtin.pipeline.memory import Memory
from memcore.memory.builtin.pipeline.protocols import AnswerRequest, Engine, Found, Reply, Report, Vectors
from memcore.memory.builtin.pipeline.ranking import Entry
from memcore.model.answers import Answer, Candidate, Fate, Hit, Plan, Search
from memcore.model.errors import StepError
from memcore.model.events import Failed

ABSTENTION = "Not in memory"
READ_CLOSELY = 14
"""How many candidates the reranker reads, since it is slow. The rest are ordered by their other signals."""
ANCHORS = 4
BEST_MATCHES, BEST_MARGIN = 3, 1.5
NEARBY = "What was said just before and after the best units may complete them."
FOLLOW_UP_SEATS = 3
"""How many results of a follow-up search move to the front, since the question itself would rank them low."""


def answer(
    questions: Sequence[str], memory: Memory, engine: Engine, budget: int, today: date | None, report: Report
) -> list[Answer]:
    """Answers several questions at once, since the models are much faster in batches."""

    def plan_for(text: str) -> Plan:
        plan = engine.attempt("plan", lambda each: each.planner.plan(text, memory.symbols.people, today), report)
        return memory.identities.widen(plan)

    plans = list(map(plan_for, questions))
    vectors = engine.embedder.embed([plan.search.query for plan in plans])
    retrievals = [
        _Retrieval(plan, vector, memory, engine, budget, today, report)
        for plan, vector in zip(plans, vectors, strict=True)
    ]
    size = len(memory.live())
    asked = [
        AnswerRequest(text, each.plan, each.context(), size) for text, each in zip(questions, retrievals, strict=True)
    ]
    replies = engine.attempt("answer", lambda each: each.answerer.answer(asked), report)
    return list(map(_Retrieval.record, retrievals, asked, replies))


def search(
    questions: Sequence[str], memory: Memory, engine: Engine, budget: int, today: date | None, report: Report
) -> list[Answer]:
    """Retrieves each question's context without answering it, for a caller that reads the context itself."""
    found = answer(questions, memory, replace(engine, answerer=_NoAnswerer()), budget, today, report)
    return [each.model_copy(update={"text": "", "abstained": False}) for each in found]


class _NoAnswerer:
    def answer(self, asked: Sequence[AnswerRequest]) -> list[Reply]:
        reason = "The context went to the caller. Its best matches count as used."
        best = ([f.unit for f in each.context if f.score > each.context[0].score - BEST_MARGIN] for each in asked)
        return [Reply(None, reason, units[:BEST_MATCHES]) for units in best]


class _Retrieval:
    """The search rounds for one question. `_entries` has the reranked candidates, then those cut at fusion."""

    def __init__(
        self,
        plan: Plan,
        vector: Vectors,
        memory: Memory,
        engine: Engine,
        budget: int,
        today: date | None,
        report: Report,
    ) -> None:
        self.plan, self._memory, self._engine, self._budget = plan, memory, engine, budget
        self._follow_ups: list[Search] = []
        self._entries = self._round(plan.search, vector, plan.depth, nearby=plan.nearby)
        if search := self._follow_up(today, report):
            self._follow_ups.append(search)
            self._seat(self._round(search, engine.embedder.embed([search.query])[0], 2 * FOLLOW_UP_SEATS))

    def context(self) -> list[Found]:
        found = {
            e.unit.id: Found(e.unit, e.reranked.score or 0, e.relevance, e.keywords)
            for e in self._entries
            if e.reranked
        }
        return [
            found[unit.id]
            for unit in context.fit((each.unit for each in found.values()), self._budget, self.plan.dated)
        ]

    def record(self, asked: AnswerRequest, reply: Reply) -> Answer:
        in_context = {found.unit.id for found in asked.context}
        return Answer(
            question=asked.question,
            text=reply.text or ABSTENTION,
            abstained=not reply.text,
            reason=reply.reason,
            cited=tuple(unit.id for unit in reply.cited),
            context=context.render((found.unit for found in asked.context), self.plan.dated),
            plan=self.plan,
            follow_ups=tuple(self._follow_ups),
            candidates=tuple(_candidate(entry, entry.unit.id in in_context) for entry in self._entries),
        )

    def _follow_up(self, today: date | None, report: Report) -> Search | None:
        """If this fails, the question is still answered from the first round."""
        units = [found.unit for found in self.context()]
        is_all = len(units) == self._memory.count(self.plan.history)
        try:
            return self._engine.attempt(
                "reflect", lambda engine: engine.planner.follow_up(self.plan, units, is_all, today), report
            )
        except StepError as error:
            report(Failed(task="reflect", reason=str(error)))
            return None

    def _round(self, search: Search, vector: Vectors, depth: int, nearby: bool = False) -> list[Entry]:
        fused = self._fuse(search, vector, depth)
        leaders = fused[:depth]
        by_keyword = [entry for entry in fused if "sparse" in entry.hits and entry.hits["sparse"].rank <= 2]
        read = list({entry.unit.id: entry for entry in (*by_keyword, *leaders[:READ_CLOSELY])}.values())
        texts = [context.for_reranking(entry.unit, dated=bool(search.period)) for entry in read]
        for entry, relevance in zip(read, self._engine.reranker.score(search.query, texts), strict=True):
            entry.relevance = relevance
        kept = {entry.unit.id: entry for entry in (*leaders, *read)}
        if nearby:
            kept |= self._nearby(sorted(read, key=lambda entry: -(entry.relevance or 0))[:ANCHORS], fused, vector)
        return ranking.rerank(list(kept.values()), self.plan) + [entry for entry in fused if entry.unit.id not in kept]

    def _fuse(self, search: Search, vector: Vectors, depth: int) -> list[Entry]:
        found: dict[str, Entry] = {}
        for index, results in self._memory.search(search, vector, depth, self.plan.history).items():
            for rank, scored in enumerate(results, 1):
                entry = found.setdefault(scored.unit.id, Entry(scored.unit, len(self._follow_ups) + 1))
                entry.hits[index] = Hit(rank=rank, score=round(scored.score, 3))
                if index == "sparse":
                    entry.keywords = scored.score / max(results[0].score, ranking.STRONG_KEYWORD_SCORE)
        entries = list(found.values())
        for entry, meaning in zip(entries, self._memory.similarities(vector, [e.unit for e in entries]), strict=True):
            entry.meaning, entry.timely = meaning, bool(search.period and entry.unit.concerns(search.period))
        entries.sort(key=lambda entry: -entry.fused_score)
        for rank, entry in enumerate(entries, 1):
            entry.fused_rank = rank
        return entries

    def _nearby(self, anchors: Sequence[Entry], fused: Sequence[Entry], vector: Vectors) -> dict[str, Entry]:
        units = self._memory.said_near([anchor.unit for anchor in anchors], ranking.NEARBY_STEPS, self.plan.history)
        known = {entry.unit.id: entry for entry in fused}
        if any(unit.id not in known for unit in units):
            self._follow_ups.append(Search(query="", keywords=(), reason=NEARBY))
        meanings = self._memory.similarities(vector, units)
        return {
            u.id: known.get(u.id) or Entry(u, round=2, meaning=meaning)
            for u, meaning in zip(units, meanings, strict=True)
        }

    def _seat(self, later: list[Entry]) -> None:
        """Interleaves a later round's best entries with the earlier ones. A unit found twice keeps its higher place."""
        leaders = {entry.unit.id for entry in self._entries[:1]}
        seated = [entry for entry in later if entry.reranked and entry.unit.id not in leaders][:FOLLOW_UP_SEATS]
        merged: dict[str, Entry] = {}
        for entry in filter(None, chain(*zip_longest(self._entries, seated), later)):
            merged.setdefault(entry.unit.id, entry)
        self._entries = list(merged.values())


def _candidate(entry: Entry, in_context: bool) -> Candidate:
    fate: Fate = "in_context" if in_context else "cut_by_budget" if entry.reranked else "cut_at_fusion"
    fused = Hit(rank=entry.fused_rank, score=round(entry.fused_score, 3)) if entry.hits else None
    return Candidate(
        version=entry.unit.id, round=entry.round, hits=entry.hits, fused=fused, reranked=entry.reranked, fate=fate
    )
