"""Compares a run with its gold, by HaluMem's four measures: integrity, accuracy, updates and answers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from memcore.analysis.audit import causes, grading, memories, support
from memcore.analysis.audit.dialogue import of_memory
from memcore.analysis.audit.evidence import Corpus
from memcore.analysis.audit.report import Report
from memcore.analysis.audit.support import Support
from memcore.language import words
from memcore.language.english import questions
from memcore.model.answers import Answer
from memcore.model.conversation import GoldMemory
from memcore.model.findings import FLAG_AT, Finding
from memcore.model.history import UPDATE_SEARCH
from memcore.model.snapshot import Snapshot
from memcore.model.units import Unit

HELD_BELOW, PARTLY_HELD_BELOW = 0.3, 0.6
"""Limits on a gold memory's risk, when it is checked against the run's memories instead of the dialogue."""
DOUBTFUL_FROM = 0.8
IN_GOLD = 0.6
MISSTATEMENTS = ("wrong_date", "wrong_number", "wrong_person", "contradicted")
RETRIEVED = 10
"""HaluMem judges an update on the ten memories that are nearest to it."""


@dataclass(frozen=True)
class Session:
    last_step: int
    points: dict[int, GoldMemory]
    units: list[Unit]
    """The versions that were extracted from the session."""


def compare_memories(
    run: Snapshot, dialogue: Corpus, checked: Mapping[str, Support], report: Report
) -> Iterator[float]:
    """Yields the share that is done after each session, since this is most of a long audit."""
    seen: set[str] = set()
    for done, session in enumerate(every := sessions(run), 1):
        points = session.points
        texts = [point.text for point in points.values()]
        said = support.check(dialogue, texts, [session.last_step] * len(texts))
        held = support.check(_as_corpus(session.units, dialogue), texts)
        for (number, point), in_dialogue, in_memory in zip(points.items(), said, held, strict=True):
            judged = _GoldMemoryCheck(str(number), point, session, in_dialogue, run, report)
            judged.note_doubt()
            if is_judged_as_update(run, number):
                judged.judge_update(dialogue, search_for(run, number))
            else:
                judged.judge_integrity(in_memory)
        _judge_accuracy([unit for unit in session.units if unit.id not in seen], points, checked, dialogue, report)
        seen.update(unit.id for unit in session.units)
        yield done / len(every)


def compare_answers(run: Snapshot, dialogue: Corpus, faults: Sequence[Finding], report: Report) -> None:
    golds = {gold.question: gold for gold in run.gold.answers}
    asked = [(step, golds[question.id], answer) for step, question, answer in run.asked() if question.id in golds]
    for step, gold, _ in (each for each in asked if each[2].failed):
        report.judge("answer", gold.question, step, "unchecked", category=gold.category)
    asked = [each for each in asked if not each[2].failed]
    attempts = [grading.Attempt.of(answer, gold) for _, gold, answer in asked]
    for (step, gold, answer), grade in zip(asked, grading.grade(attempts, dialogue.judge), strict=True):
        details: dict[str, Any] = {"question": gold.question, "gold": gold.answer}
        doubtful = False
        if grade.verdict != "correct":
            found = causes.diagnose(run, dialogue, step, answer, gold, faults)
            doubtful = found.cause == "never_said" and not questions.ASKS_TO_JUDGE.search(answer.question)
            report.find(
                "answering",
                "wrong_answer" if grade.verdict == "hallucination" else "missing_answer",
                step,
                FLAG_AT if doubtful else grade.risk,
                grade.reason,
                words=((0, len(answer.text)),) if grade.verdict == "hallucination" else (),
                evidence=found.evidence,
                related=found.related,
                cause=found.cause,
                **details,
            )
        if doubtful:
            reason = "The gold answer was not found in the dialogue. It may be wrong, or an inference."
            report.find("answering", "doubtful_gold", step, FLAG_AT, reason, **details)
        report.judge("answer", gold.question, step, grade.verdict, category=gold.category, doubtful_gold=doubtful)


@dataclass(frozen=True)
class _GoldMemoryCheck:
    item: str
    point: GoldMemory
    session: Session
    in_dialogue: Support
    run: Snapshot
    report: Report

    @property
    def is_doubtful(self) -> bool:
        is_unsupported = self.in_dialogue.verdict == "flagged" and self.in_dialogue.risk >= DOUBTFUL_FROM
        return is_unsupported and not self.point.must_not_store

    @property
    def step(self) -> int:
        """The step at which the gold memory was said or, if that was not found, the last step of its session."""
        said = [self.run.step_of[span.message] for span in self.in_dialogue.evidence[:1]]
        return next(
            (step for step in said if self.run.messages[step].session == self.point.session), self.session.last_step
        )

    def note_doubt(self) -> None:
        if self.is_doubtful:
            said = self.in_dialogue
            reason = f"The dialogue does not support this gold memory. {said.reason}"
            self._find("extraction", "doubtful_gold", said.risk, reason, words=said.words)

    def judge_integrity(self, held: Support) -> None:
        verdict = integrity(held)
        # A false claim is often a true one with a word changed. If the dialogue seems to hold it too, so will memory.
        leaked = self.point.must_not_store and verdict == "full" and self.in_dialogue.verdict == "flagged"
        self._judge("integrity", verdict)
        if leaked and (holder := self._holder(self.session.units)):
            reason, risk = "Memory holds a claim that the gold says must not be stored.", round(1 - held.risk, 3)
            self._find("extraction", "fabricated", risk, reason, version=holder.id, step=holder.version.step)
        elif not self.point.must_not_store and verdict == "none" and not self.is_doubtful:
            reason = "No memory from its session holds this gold memory."
            self._find("extraction", "omitted", held.risk, reason, words=held.words)

    def judge_update(self, dialogue: Corpus, search: Answer | None) -> None:
        """Judges by the results of the system's own search if they were recorded, and else by the nearest memories."""
        text = self.point.text
        nearest, others = _found_by(search, self.run) if search else (self._nearest(dialogue), [])
        [held] = support.check(_as_corpus(nearest, dialogue, others), [text])
        clashing = [unit for unit in nearest if memories.clash(unit.text, text, dialogue.judge)]
        is_outdated = bool(clashing) or any(memories.clash(other, text, dialogue.judge) for other in others)
        misstated = self._holder([unit for unit in nearest if unit in self.session.units])
        if held.verdict == "unchecked":
            self._judge("update", "unchecked")
        elif integrity(held) == "full" and not is_outdated:
            self._judge("update", "correct")
        elif held.kind in MISSTATEMENTS and misstated and not self.is_doubtful:
            self._judge("update", "hallucination")
            reason = "The update was stored with something wrong in it."
            self._find("updating", "wrong_update", held.risk, reason, version=misstated.id)
        else:
            self._judge("update", "omission")
            reason = "The old fact is still live." if is_outdated else "Memory does not hold all of this update."
            if not self.is_doubtful:
                related = tuple(unit.id for unit in clashing)
                self._find("updating", "missed_update", max(held.risk, FLAG_AT), reason, related=related)

    def _nearest(self, dialogue: Corpus) -> list[Unit]:
        live = self.run.live_at(self.session.last_step)
        [near] = dialogue.judge.rows(dialogue.embed([self.point.text]), dialogue.embed([unit.text for unit in live]))
        return [live[row] for row in sorted(near.argsort()[-RETRIEVED:])]

    def _holder(self, units: Sequence[Unit]) -> Unit | None:
        wanted = words.term_set(self.point.text)
        return max(units, key=lambda unit: len(wanted & words.term_set(unit.text)), default=None)

    def _judge(self, measure: Any, verdict: str) -> None:
        details = judgement_details(self.point)
        self.report.judge(measure, self.item, self.step, verdict, doubtful_gold=self.is_doubtful, **details)

    def _find(self, stage: Any, kind: Any, risk: float, reason: str, step: int | None = None, **details: Any) -> None:
        details |= {"gold": self.point.text, "evidence": self.in_dialogue.evidence}
        self.report.find(stage, kind, step or self.step, risk, reason, **details)


def judgement_details(point: GoldMemory) -> dict[str, Any]:
    weight = 1 if point.importance is None else point.importance
    return {"category": point.category, "must_not_store": point.must_not_store, "weight": weight}


def search_for(run: Snapshot, position: int) -> Answer | None:
    """The system's own search for the gold memory at this position."""
    return run.answers.get(UPDATE_SEARCH.format(position))


def is_judged_as_update(run: Snapshot, position: int) -> bool:
    """As in HaluMem's scripts, an update for which the system found nothing is judged for integrity instead."""
    search = search_for(run, position)
    return bool(search.context if search else run.gold.memories[position].replaces)


def _found_by(search: Answer, run: Snapshot) -> tuple[list[Unit], list[str]]:
    """The results that are units of the run, oldest first, and the texts of the rest."""
    ranks = {each.fused.rank for each in search.candidates if each.fused}
    others = [line for rank, line in enumerate(search.context.splitlines(), 1) if rank not in ranks]
    return sorted((run.units[id] for id in sorted(search.read)), key=lambda unit: unit.version.step), others


def integrity(held: Support) -> str:
    if held.verdict == "unchecked":
        return "unchecked"
    return "full" if held.risk < HELD_BELOW else "partial" if held.partly or held.risk < PARTLY_HELD_BELOW else "none"


def _judge_accuracy(
    units: Sequence[Unit],
    points: Mapping[int, GoldMemory],
    checked: Mapping[str, Support],
    dialogue: Corpus,
    report: Report,
) -> None:
    true = [point.text for point in points.values() if not point.must_not_store]
    flagged = [unit.text for unit in units if checked[unit.id].verdict == "flagged"]
    golds = Corpus([of_memory(text) for text in true], dialogue.judge, is_english=dialogue.is_english)
    by_gold = dict(zip(flagged, support.check(golds, flagged), strict=True))
    near = [row.max(initial=0) for row in golds.similarities([unit.text for unit in units])]
    for unit, similarity in zip(units, near, strict=True):
        result = checked[unit.id]
        if unit.text in by_gold and by_gold[unit.text].verdict != "supported":
            verdict = "partial" if result.partly else "none"
        else:
            verdict = "unchecked" if result.verdict == "unchecked" else "full"
        report.judge("accuracy", unit.id, unit.version.step, verdict, in_gold=bool(similarity >= IN_GOLD))


def _as_corpus(units: Sequence[Unit], dialogue: Corpus, others: Sequence[str] = ()) -> Corpus:
    facts = [(unit.version.step, unit.version.fact) for unit in units]
    said = [of_memory(fact.text, fact.speaker, step, fact.said_on) for step, fact in facts]
    return Corpus([*said, *map(of_memory, others)], dialogue.judge, is_english=dialogue.is_english)


def sessions(run: Snapshot) -> list[Session]:
    """The sessions that have gold memories. Gold that names no session is checked against the whole conversation."""
    last_steps: dict[str | None, int] = {message.session: step for step, message in run.messages.items()}
    last_steps[None] = max(run.messages, default=0)
    units: dict[str | None, list[Unit]] = defaultdict(list)
    for unit in run.extracted():
        said = [run.step_of[span.message] for span in unit.sources if unit.version.fact.inferred]
        for session in {None, *(run.messages[step].session for step in (unit.version.step, *said))}:
            units[session].append(unit)
    points: dict[str | None, dict[int, GoldMemory]] = defaultdict(dict)
    for number, point in enumerate(run.gold.memories):
        points[point.session][number] = point
    return [Session(last_steps[name], points[name], units[name]) for name in points if name in last_steps]
