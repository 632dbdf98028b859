"""Checks on answers that need no gold: unsupported or tainted ones, needless abstentions, and deleted results."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from memcore.analysis.audit import causes, claims, lineage, memories
from memcore.analysis.audit.evidence import Corpus
from memcore.analysis.audit.exact import RELIABILITY
from memcore.analysis.audit.report import Report
from memcore.language import identify, words
from memcore.language.english import questions
from memcore.model.answers import Answer
from memcore.model.findings import FLAG_AT, Cause, Finding
from memcore.model.history import UNRECORDED, UPDATE_SEARCH, Result
from memcore.model.kinds import Kind
from memcore.model.snapshot import Snapshot
from memcore.model.units import Span, Unit

MIN_KEYWORDS = 2
LINES_READ = 3


def check(run: Snapshot, dialogue: Corpus, report: Report) -> None:
    faults = [finding for finding in report.findings if finding.version and finding.misleads]
    searches = {UPDATE_SEARCH.format(position) for position in range(len(run.gold.memories))}
    deleted = _Deleted(run)
    for step, question, answer in (each for each in run.asked() if each[1].id not in searches):
        before, readable = len(report.findings), if_sound(answer) == "supported"
        checks = _AnswerCheck(run, step, question.id, answer, dialogue, report)
        checks.check_deleted(deleted)
        if readable and answer.abstained:
            checks.check_abstention(faults)
        elif readable:
            checks.check_support()
            checks.check_taint(faults)
        report.judge("grounding", question.id, step, "flagged" if report.findings[before:] else if_sound(answer))


def if_sound(answer: Answer) -> str:
    """The verdict on an answer that has no finding."""
    return "supported" if answer.text and identify.is_english(answer.question) else "unchecked"


class _Deleted:
    """A run's deleted memories, each as its last version."""

    def __init__(self, run: Snapshot) -> None:
        last = {unit.version.unit: unit for unit in run.units.values() if unit.status == "pruned"}
        self._texts: dict[str, set[str]] = defaultdict(set)
        self._by_id: dict[str | None, list[Unit]] = defaultdict(list)
        self._by_text: dict[str | None, list[Unit]] = defaultdict(list)
        for unit in run.units.values():
            if gone := last.get(unit.version.unit):
                self._texts[gone.id].add(unit.text)
                self._by_id[unit.version.fact.foreign_id].append(gone)
                self._by_text[unit.text].append(gone)

    def find(self, result: Result, step: int) -> Unit | None:
        """The memory deleted before `step` that the result is. Ids and texts must agree where both sides have them."""
        with_its_id = self._by_id[result.id] if result.id else []
        same = [unit for unit in with_its_id if not result.text or self._texts[unit.id] & {result.text, UNRECORDED}]
        same += [unit for unit in self._by_text[result.text] if not (result.id and unit.version.fact.foreign_id)]
        return next((unit for unit in reversed(same) if unit.ending and unit.ending.step < step), None)


@dataclass
class _AnswerCheck:
    run: Snapshot
    step: int
    question_id: str
    answer: Answer
    dialogue: Corpus
    report: Report

    def check_deleted(self, deleted: _Deleted) -> None:
        """Flags a search that returned a memory which had been deleted, and was not stored again."""
        results = enumerate(self.answer.unmatched)
        gone = {position: unit for position, result in results if (unit := deleted.find(result, self.step))}
        if steps := [unit.ending.step for unit in gone.values() if unit.ending]:
            reason = f"The search returned a memory that was deleted at step {steps[0]}."
            related = tuple(dict.fromkeys(unit.id for unit in gone.values()))
            details = {"question": self.question_id, "words": self.answer.places_of(gone), "related": related}
            self.report.find("answering", "returned_after_deletion", self.step, RELIABILITY, reason, **details)

    def check_support(self) -> None:
        """Flags an answer that its context does not support."""
        answer = self.answer
        said = words.term_set(answer.text) - words.term_set(answer.question)
        if questions.ASKS_TO_JUDGE.search(answer.question) or not said:
            return
        missing = said - words.term_set(answer.context)
        holders = [line for line in answer.context.splitlines() if 2 * len(said & words.term_set(line)) > len(said)]
        if 2 * len(missing) >= len(said) or any(map(words.is_number, missing)):
            reason = "These words are not in the context that it was given."
            offending = words.locate(answer.text, missing)
        elif holders and all(map(self._is_about_someone_else, holders)):
            reason, offending = "The context says this only of someone else.", ((0, len(answer.text)),)
        else:
            return
        claim = f"{answer.question} {answer.text}"
        lines = sorted(answer.context.splitlines(), key=lambda line: -len(words.term_set(line) & words.term_set(claim)))
        [risk] = memories.not_held([(" ".join(lines[:LINES_READ]), claim)], self.dialogue.judge)
        if risk >= FLAG_AT:
            sources = tuple(span for id in answer.cited for span in self.run.units[id].sources)
            self._flag("unsupported_answer", "misread", risk, reason, sources, words=offending, related=answer.cited)

    def check_taint(self, faults: Sequence[Finding]) -> None:
        """Flags an answer that cites a flagged memory."""
        answer = self.answer
        grounds = lineage.merged_into(self.run.units, answer.cited)
        for fault in faults:
            is_about_the_past = fault.kind == "stale" and answer.plan and answer.plan.history
            if fault.version in grounds and fault.step <= self.step and not is_about_the_past:
                cause = causes.CAUSE_OF_KIND.get(fault.kind, "distorted")
                reason = f"It rests on a flagged memory. {fault.reason}"
                details = {"version": fault.version, "words": ((0, len(answer.text)),)}
                self._flag("tainted_answer", cause, fault.risk, reason, fault.evidence, **details)
                return

    def check_abstention(self, faults: Sequence[Finding]) -> None:
        """Flags an abstention if one unflagged memory has every keyword of the question, and more."""
        question = self.answer.question
        asked_about = self._named_in(question)[:1]
        names = words.term_set(" ".join(self.dialogue.people))
        wanted = words.term_set(question) - names - words.term_set(" ".join(questions.FRAMING))
        if len(wanted) < (1 if asked_about else MIN_KEYWORDS):
            return
        flagged = {fault.version for fault in faults}
        for unit in reversed(self.run.live_at(self.step)):
            if unit.id in flagged or not wanted < words.term_set(unit.text) - names:
                continue
            is_right_person = not asked_about or self._named_in(unit.text)[:1] == asked_about
            if is_right_person and (risk := self.dialogue.judge.answers_question(question, unit.text)) >= FLAG_AT:
                cause = causes.retrieval_fate(unit, self.answer)
                reason = "A live memory has all that the question asks about."
                self._flag("needless_abstention", cause, risk, reason, unit.sources, related=(unit.id,))
                return

    def _flag(self, kind: Kind, cause: Cause, risk: float, reason: str, evidence: Sequence[Span], **more: Any) -> None:
        details = {"question": self.question_id, "cause": cause, "evidence": evidence} | more
        self.report.find("answering", kind, self.step, risk, reason, **details)

    def _is_about_someone_else(self, text: str) -> bool:
        asked_about, named = self._named_in(self.answer.question), self._named_in(text)
        return bool(asked_about and named) and set(asked_about).isdisjoint(named)

    def _named_in(self, text: str) -> list[str]:
        return claims.named_in(text, self.dialogue.people)
