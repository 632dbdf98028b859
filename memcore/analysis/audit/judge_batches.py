"""What a large-model judge is shown: for each measure, the items and the evidence to check them against."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from typing import Any, cast

from memcore.analysis.audit import gold
from memcore.analysis.audit.judge import batches
from memcore.analysis.audit.memories import has_text
from memcore.language import words
from memcore.model.conversation import Message
from memcore.model.findings import Measure
from memcore.model.snapshot import Snapshot
from memcore.model.text import count_tokens
from memcore.model.units import Unit

MOST_ITEMS = 10
MOST_ANSWERS = 3
"""Fewer answers fit in a call, since each comes with its own context."""
AROUND = 6
"""How many steps of dialogue are shown on each side of a memory's sources."""
LATER_TOKENS = 2000


@dataclass(frozen=True)
class Item:
    id: str
    step: int
    data: dict[str, object]
    details: dict[str, Any] = field(default_factory=dict)
    """Fields to copy into the item's judgement, and into any finding."""


@dataclass(frozen=True)
class JudgeBatch:
    """The items that one call to the model judges."""

    measure: Measure
    items: Sequence[Item]
    shared: Mapping[str, object] = field(default_factory=dict)
    later: Mapping[int, Message] | None = None
    """Later messages by step, for a batch that asks about staleness."""

    @property
    def task(self) -> str:
        return "stale" if self.later is not None else "grade" if self.measure == "answer" else self.measure


def without_gold(run: Snapshot, only: Collection[tuple[Measure, str]] | None) -> Iterator[JudgeBatch]:
    def wanted(measure: Measure, id: str) -> bool:
        return only is None or (measure, id) in only

    has_dialogue = any(message.text for message in run.messages.values())
    units = [unit for unit in run.extracted() if has_dialogue and has_text(unit) and wanted("support", unit.id)]
    for some in batches(units, MOST_ITEMS):
        yield JudgeBatch("support", list(map(_memory, some)), {"dialogue": _dialogue(run, some)})
    updates = [_update(run, id, olds) for id, olds in _replaced(run).items()]
    for changes in batches([update for update in updates if wanted("upkeep", update.id)], MOST_ITEMS):
        yield JudgeBatch("upkeep", changes)
    yield from _about_staleness(run, [unit for unit in run.units.values() if wanted("upkeep", unit.id)])
    answers = [
        Item(
            question.id,
            step,
            {"question": question.text, "context": a.context, "answer": None if a.abstained else a.text},
            {"question": question.id},
        )
        for step, question, a in run.asked()
        if a.text and wanted("grounding", question.id)
    ]
    yield from (JudgeBatch("grounding", some) for some in batches(answers, MOST_ANSWERS))


def against_gold(run: Snapshot) -> Iterator[JudgeBatch]:
    judged: set[str] = set()
    for session in gold.sessions(run):
        memories = {"memories": [unit.text for unit in session.units]}
        points, updates = [], []
        for number, point in session.points.items():
            details = gold.judgement_details(point) | {"gold": point.text}
            if gold.is_judged_as_update(run, number):
                if search := gold.search_for(run, number):
                    held = search.context.splitlines()
                else:
                    held = _nearest(run.live_at(session.last_step), " ".join([point.text, *point.replaces]))
                data: dict[str, object] = {"old": point.replaces, "new": point.text, "memories": held}
                updates.append(Item(str(number), session.last_step, data, details))
            else:
                points.append(Item(str(number), session.last_step, {"text": point.text}, details))
        yield from (JudgeBatch("integrity", some, memories) for some in batches(points, MOST_ITEMS))
        yield from (JudgeBatch("update", some) for some in batches(updates, MOST_ANSWERS))
        true = [point.text for point in session.points.values() if not point.must_not_store]
        for some in batches([unit for unit in session.units if unit.id not in judged], MOST_ITEMS):
            yield JudgeBatch("accuracy", list(map(_memory, some)), {"dialogue": _dialogue(run, some), "gold": true})
        judged.update(unit.id for unit in session.units)
    golds = {each.question: each for each in run.gold.answers}
    answers = [
        Item(
            question.id,
            step,
            {"question": question.text, "gold": right.answer, "answer": None if answer.abstained else answer.text}
            | ({"evidence": right.memories} if right.memories else {}),
            {"question": question.id, "gold": right.answer, "category": right.category},
        )
        for step, question, answer in run.asked()
        if answer.text and (right := golds.get(question.id))
    ]
    yield from (JudgeBatch("answer", some) for some in batches(answers, MOST_ITEMS))


def _about_staleness(run: Snapshot, units: Sequence[Unit]) -> Iterator[JudgeBatch]:
    said = {step: message for step, message in run.messages.items() if message.role == "user" and message.text}
    items = []
    for unit in (unit for unit in units if unit.status != "merged" and has_text(unit)):
        since = min((run.step_of[span.message] for span in unit.sources), default=0)
        until = run.overlooked_before(unit)
        if any(since < step < until for step in said):
            data = {"text": unit.text, "since": since, "until": until - 1 if unit.ending else None}
            items.append(Item(unit.id, unit.version.step, dict(data), {"version": unit.id}))
    for some in batches(items, MOST_ITEMS):
        later = _later_messages(said, some)
        shown = [{"step": step, "speaker": m.speaker, "day": m.day, "text": m.text} for step, m in later.items()]
        yield JudgeBatch("upkeep", some, {"later_messages": shown}, later)


def _later_messages(said: Mapping[int, Message], items: Sequence[Item]) -> dict[int, Message]:
    """The later messages that fit, taking for each memory in turn the one that shares the most words with it."""

    def nearest_first(item: Item) -> list[int]:
        wanted, since = words.term_set(str(item.data["text"])), cast(int, item.data["since"])
        last = cast(int | None, item.data["until"]) or max(said)
        steps = (step for step in said if since < step <= last)
        return sorted(steps, key=lambda step: -len(wanted & words.term_set(said[step].text)))

    chosen, room = [], LATER_TOKENS
    for step in dict.fromkeys(filter(None, chain(*zip_longest(*map(nearest_first, items))))):
        chosen.append(step)
        if (room := room - count_tokens(said[step].text)) <= 0:
            break
    return {step: said[step] for step in sorted(chosen)}


def _memory(unit: Unit) -> Item:
    return Item(unit.id, unit.version.step, {"text": unit.text}, {"version": unit.id, "evidence": unit.sources})


def _replaced(run: Snapshot) -> dict[str, list[Unit]]:
    olds = defaultdict(list)
    for unit in run.units.values():
        if unit.ending and unit.ending.successor:
            olds[unit.ending.successor].append(unit)
    return olds


def _update(run: Snapshot, id: str, olds: Sequence[Unit]) -> Item:
    """As in the local audit, a merge is judged on what it made, and a replacement on what it ended."""
    new, is_merge = run.units[id], olds[0].status == "merged"
    subject, others = (new, olds) if is_merge else (olds[0], [new])
    data = {"how": "merge" if is_merge else "replacement", "before": [old.text for old in olds], "now": new.text}
    details = {"version": subject.id, "related": [unit.id for unit in others], "evidence": new.sources}
    return Item(subject.id, max(unit.version.step for unit in (new, *olds)), dict(data), details)


def _dialogue(run: Snapshot, units: Sequence[Unit]) -> list[dict[str, object]]:
    source_steps = {
        step for unit in units for step in (unit.version.step, *(run.step_of[s.message] for s in unit.sources))
    }
    last = max(unit.version.step for unit in units)
    near = sorted({step for source in source_steps for step in range(source - AROUND, min(source + AROUND, last) + 1)})
    said = (run.messages[step] for step in near if step in run.messages)
    return [message.model_dump(include={"speaker", "role", "text"}) | {"day": message.day} for message in said]


def _nearest(units: Sequence[Unit], text: str) -> list[str]:
    """Ranks by shared words, so that this judge needs no local model."""
    wanted = words.term_set(text)
    return [u.text for u in sorted(units, key=lambda unit: -len(wanted & words.term_set(unit.text)))[: gold.RETRIEVED]]
