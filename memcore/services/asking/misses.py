"""Explains any answer from the dialogue: the sentences that bear on it, and what became of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from memcore.analysis.audit import causes, grading
from memcore.analysis.audit.causes import Diagnosis
from memcore.analysis.audit.dialogue import Statement, of_memory, statements
from memcore.analysis.audit.evidence import Corpus
from memcore.analysis.audit.judge import Judge
from memcore.language import identify, words
from memcore.language.answers import is_unknown
from memcore.model.answers import Answer
from memcore.model.conversation import GoldAnswer, Message
from memcore.model.snapshot import Snapshot
from memcore.model.units import Unit
from memcore.services.asking import sentences
from memcore.services.asking.explanation import Explanation, Said
from memcore.services.traces import TraceView

MOST_SHOWN, MOST_LATER, MOST_NEAREST = 4, 2, 2


def explain(trace: TraceView, step: int, answer: Answer, expected: str = "") -> Explanation:
    """This calls models, so hold no lease. With `expected`, the answer is graded too, and a wrong one gets a cause."""
    with trace.lease():
        run = trace.snapshot()
    judge = _judge(trace.database.path, trace.run.root)
    grade = None
    if expected and answer.text and not answer.is_erased:
        attempt = grading.Attempt(answer.question, expected, None if answer.abstained else answer.text)
        [grade] = grading.grade([attempt], judge)
    sought = "" if is_unknown(expected) else expected
    dialogue = _dialogue(judge, tuple(run.messages.items()), identify.is_english(answer.question))
    if not dialogue.statements:
        return Explanation(grade, has_dialogue=False, units=_units_about(run, judge, answer.question, sought))
    search = _Search(trace, run, dialogue, step, answer, sought)
    found = sentences.by_people(dialogue, step, answer.question, sought)
    replies = sentences.by_others(dialogue, step, answer.question, sought)
    is_wrong = grade.verdict != "correct" if grade else bool(sought) and answer.is_only_a_search
    diagnosis = search.diagnose(found.bearing, replies) if is_wrong else None
    others = replies[:1] if answer.abstained or not found.bearing else []
    said = search.follow_all([*found.bearing, *others], diagnosis)
    return Explanation(
        grade,
        cause=diagnosis.cause if diagnosis else None,
        said=said,
        nearest=[] if said else [search.follow(each) for each in found.nearest[:MOST_NEAREST]],
        later=search.later(),
    )


@lru_cache(maxsize=2)
def _judge(database: Path, root: str) -> Judge:
    """A judge keeps its vectors, so a fork or a run that has grown has only its new sentences embedded."""
    return Judge()


@lru_cache(maxsize=2)
def _dialogue(judge: Judge, messages: tuple[tuple[int, Message], ...], is_english: bool) -> Corpus:
    return Corpus(statements(messages), judge, is_english=is_english)


def _units_about(run: Snapshot, judge: Judge, question: str, sought: str) -> list[Unit]:
    units = {of_memory(unit.text): unit for unit in run.units.values()}
    if not units:
        return []
    memories = Corpus(list(units), judge, is_english=identify.is_english(question))
    return [units[each] for each in sentences.by_people(memories, 0, question, sought).bearing[:MOST_SHOWN]]


@dataclass(frozen=True)
class _Search:
    trace: TraceView
    run: Snapshot
    dialogue: Corpus
    step: int
    answer: Answer
    sought: str

    def diagnose(self, by_people: Sequence[Statement], by_others: Sequence[Statement]) -> Diagnosis:
        """The audit looks among an assistant's words only where gold cites them, so they are cited if need be."""
        key = grading.key_terms(self.answer.question, self.sought)
        holding = [each for each in (*by_people, *by_others) if each.terms & key]
        cited = tuple(each.spans[-1].message for each in holding[:1] if not each.by_person)
        gold = GoldAnswer(question="", answer=self.sought or None, evidence=cited)
        faults = [finding for finding in self.trace.findings() if finding.source == "check"]
        return causes.diagnose(self.run, self.dialogue, self.step, self.answer, gold, faults)

    def follow_all(self, bearing: Sequence[Statement], diagnosis: Diagnosis | None) -> list[Said]:
        """The sentences that the diagnosis rests on come first."""
        blamed = []
        if diagnosis and diagnosis.cause != "never_said":
            blamed = [each for each in self.dialogue.everything if each.spans[-1] in diagnosis.evidence]
            blamed = [each for each in blamed if not each.asks] or blamed  # a short reply's evidence has its question
        shown = list(dict.fromkeys([*blamed, *bearing]))[:MOST_SHOWN]
        return [self.follow(each, diagnosis if each in blamed else None) for each in shown]

    def later(self) -> list[Said]:
        last = self.dialogue.statements[-1].step
        if last <= self.step:
            return []
        bearing = sentences.by_people(self.dialogue, last, self.answer.question, self.sought).bearing
        return [self._said_later(each) for each in bearing if each.step > self.step][:MOST_LATER]

    def follow(self, statement: Statement, diagnosis: Diagnosis | None = None) -> Said:
        fate = diagnosis or self._fate(statement)
        sentence, message = statement.spans[-1], self.run.messages[statement.step]
        related = [self.run.units[id] for id in fate.related]
        own = [unit for unit in related if any(map(sentence.overlap, unit.sources))]
        events = self.trace.events(statement.step, statement.step).get(statement.step, [])
        return Said(
            step=statement.step,
            message=message,
            sentence=sentence,
            stored_at=self._stored_at(statement),
            cause=fate.cause,
            unit=next(iter(own or related), None),
            events=events,
            terms=words.term_set(self.sought or self.answer.question),
            is_the_cause=diagnosis is not None,
        )

    def _said_later(self, statement: Statement) -> Said:
        message = self.run.messages[statement.step]
        return Said(statement.step, message, statement.spans[-1], self._stored_at(statement))

    def _stored_at(self, statement: Statement) -> int | None:
        sentence = statement.spans[-1]
        made = (unit for unit in self.run.may_come_from(sentence.message) if any(map(sentence.overlap, unit.sources)))
        return min((unit.version.step for unit in made), default=None)

    def _fate(self, statement: Statement) -> Diagnosis:
        """Where sources were inferred, a unit from other words counts only if it has much of this sentence."""
        fate = causes.fate_of(self.run, self.dialogue, self.step, self.answer, statement)
        sentence, said = statement.spans[-1], words.term_set(statement.said)
        for unit in (self.run.units[id] for id in fate.related):
            is_from_elsewhere = unit.version.fact.inferred and not any(map(sentence.overlap, unit.sources))
            if is_from_elsewhere and len(said & words.term_set(unit.text)) <= causes.HELD_SHARE * len(said):
                return Diagnosis("gated_out", statement.spans)
        return fate
