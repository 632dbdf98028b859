"""What a large model is shown, as a judge: for each measure, the items and what they are held against."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from typing import Any, TypeVar, cast

from memcore.analysis.audit import gold
from memcore.language import words
from memcore.model.conversation import Message
from memcore.model.findings import Measure
from memcore.model.history import ERASED, UNRECORDED
from memcore.model.snapshot import Snapshot
from memcore.model.text import count_tokens
from memcore.model.units import Unit

Part = TypeVar("Part")
MOST_ITEMS = 10
MOST_ANSWERS = 3
"""Each brings a context of its own."""
AROUND = 6
"""How many steps of dialogue are shown on each side of a memory's sources."""
LATER_TOKENS = 2000


@dataclass(frozen=True)
class Item:
    id: str
    step: int
    data: dict[str, object]
    details: dict[str, Any] = field(default_factory=dict)
    """For its judgement, and for any finding."""


@dataclass(frozen=True)
class JudgeBatch:
    """One call."""

    measure: Measure
    items: Sequence[Item]
    shared: Mapping[str, object] = field(default_factory=dict)
    later: Mapping[int, Message] | None = None
    """By step, if it asks about staleness."""

    @property
    def task(self) -> str:
        return "stale" if self.later is not None else "grade" if self.measure == "answer" else self.measure


def without_gold(run: Snapshot, only: Collection[tuple[Measure, str]] | None) -> Iterator[JudgeBatch]:
    def wanted(measure: Measure, id: str) -> bool:
        return only is None or (measure, id) in only

    has_dialogue = any(message.text for message in run.messages.values())
    units = [
        unit
        for unit in run.extracted()
        if has_dialogue and unit.text not in (UNRECORDED, ERASED) and wanted("support", unit.id)
    ]
    for some in _in_parts(units, MOST_ITEMS):
        yield JudgeBatch("support", list(map(_memory, some)), {"dialogue": _dialogue(run, some)})
    updates = [_update(run, id, olds) for id, olds in _replaced(run).items()]
    yield from (
        JudgeBatch("upkeep", some) for some in _in_parts([u for u in updates if wanted("upkeep", u.id)], MOST_ITEMS)
    )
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
    yield from (JudgeBatch("grounding", some) for some in _in_parts(answers, MOST_ANSWERS))


def against_gold(run: Snapshot) -> Iterator[JudgeBatch]:
    judged: set[str] = set()
    for session in gold.sessions(run):
        memories = {"memories": [unit.text for unit in session.units]}
        points, updates = [], []
        for number, point in session.points.items():
            details = point.model_dump(include={"category", "must_not_store"}) | {"gold": point.text}
            details["weight"] = 1 if point.importance is None else point.importance
            if gold.is_judged_as_update(run, number):
                if search := gold.search_for(run, number):
                    held = search.context.splitlines()
                else:
                    held = _nearest(run.live_at(session.last_step), " ".join([point.text, *point.replaces]))
                data: dict[str, object] = {"old": point.replaces, "new": point.text, "memories": held}
                updates.append(Item(str(number), session.last_step, data, details))
            else:
                points.append(Item(str(number), session.last_step, {"text": point.text}, details))
        yield from (JudgeBatch("integrity", some, memories) for some in _in_parts(points, MOST_ITEMS))
        yield from (JudgeBatch("update", some) for some in _in_parts(updates, MOST_ANSWERS))
        true = [point.text for point in session.points.values() if not point.must_not_store]
        for some in _in_parts([unit for unit in session.units if unit.id not in judged], MOST_ITEMS):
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
    yield from (JudgeBatch("answer", some) for some in _in_parts(answers, MOST_ITEMS))


def _about_staleness(run: Snapshot, units: Sequence[Unit]) -> Iterator[JudgeBatch]:
    said = {step: message for step, message in run.messages.items() if message.role == "user" and message.text}
    items = []
    for unit in (unit for unit in units if unit.status != "merged" and unit.text not in (UNRECORDED, ERASED)):
        since = min((run.step_of[span.message] for span in unit.sources), default=0)
        until = run.overlooked_before(unit)
        if any(since < step < until for step in said):
            data = {"text": unit.text, "since": since, "until": until - 1 if unit.ending else None}
            items.append(Item(unit.id, unit.version.step, dict(data), {"version": unit.id}))
    for some in _in_parts(items, MOST_ITEMS):
        later = _later_words(said, some)
        shown = [{"step": step, "speaker": m.speaker, "day": m.day, "text": m.text} for step, m in later.items()]
        yield JudgeBatch("upkeep", some, {"later_messages": shown}, later)


def _later_words(said: Mapping[int, Message], items: Sequence[Item]) -> dict[int, Message]:
    """All of them if they fit, and otherwise, for each memory in turn, those that share the most words with it."""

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
    centres = {step for unit in units for step in (unit.version.step, *(run.step_of[s.message] for s in unit.sources))}
    last = max(unit.version.step for unit in units)
    near = sorted({step for centre in centres for step in range(centre - AROUND, min(centre + AROUND, last) + 1)})
    said = (run.messages[step] for step in near if step in run.messages)
    return [message.model_dump(include={"speaker", "role", "text"}) | {"day": message.day} for message in said]


def _nearest(units: Sequence[Unit], text: str) -> list[str]:
    """By shared words, so that this judge needs no local model."""
    wanted = words.term_set(text)
    return [u.text for u in sorted(units, key=lambda unit: -len(wanted & words.term_set(unit.text)))[: gold.RETRIEVED]]


def _in_parts(items: Sequence[Part], size: int) -> list[Sequence[Part]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
