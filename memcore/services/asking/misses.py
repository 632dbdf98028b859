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
from memcore.analysis.audit.mentions import Mention, Sought, rank
from memcore.language import identify, words
from memcore.language.answers import is_unknown
from memcore.model.answers import Answer
from memcore.model.conversation import Message
from memcore.model.snapshot import Snapshot
from memcore.model.units import Unit
from memcore.services.asking.explanation import Explanation, Said
from memcore.services.traces import TraceView

MOST_SHOWN, MOST_LATER, MOST_NEAREST = 4, 2, 2
MOST_REPLIES = 4
"""How many messages by an assistant or a tool are read, of those that share most words with the question."""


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
    is_wrong = grade.verdict != "correct" if grade else bool(sought) and answer.is_only_a_search
    diagnosis = causes.explain(run, dialogue, step, answer, sought or None) if is_wrong else None
    ranked = rank(dialogue, step, answer.question, sought)
    said = search.bearing(ranked, diagnosis)
    return Explanation(
        grade,
        cause=diagnosis.cause if diagnosis else None,
        said=said,
        nearest=[] if said else [search.follow(each.statement) for each in ranked[:MOST_NEAREST]],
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
    ranked = rank(Corpus(list(units), judge, is_english=identify.is_english(question)), 0, question, sought)
    return [units[statement] for statement in _relevant(ranked)[:MOST_SHOWN]]


def _relevant(ranked: Sequence[Mention]) -> list[Statement]:
    return [each.statement for each in ranked if each.log_odds >= 0]


@dataclass(frozen=True)
class _Search:
    trace: TraceView
    run: Snapshot
    dialogue: Corpus
    step: int
    answer: Answer
    sought: str

    def bearing(self, ranked: Sequence[Mention], diagnosis: Diagnosis | None) -> list[Said]:
        """The sentences that the diagnosis rests on come first."""
        blamed = []
        if diagnosis and diagnosis.cause != "never_said":
            blamed = [each for each in self.dialogue.everything if each.spans[-1] in diagnosis.evidence]
        others = [each for each in _relevant(ranked) or self._replies() if each not in blamed]
        return [self.follow(each, diagnosis if each in blamed else None) for each in [*blamed, *others][:MOST_SHOWN]]

    def later(self) -> list[Said]:
        last = self.dialogue.statements[-1].step
        if last <= self.step:
            return []
        ranked = _relevant(rank(self.dialogue, last, self.answer.question, self.sought))
        found = [each for each in ranked if each.step > self.step][:MOST_LATER]
        return [self._said_later(each) for each in found]

    def follow(self, statement: Statement, diagnosis: Diagnosis | None = None) -> Said:
        fate = diagnosis or causes.fate_of(self.run, self.dialogue, self.step, self.answer, statement)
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

    def _replies(self) -> list[Statement]:
        """Only people's sentences are embedded, since an assistant may say a hundred times as much."""
        sought = Sought(self.dialogue, self.step, self.answer.question, self.sought)
        terms = sought.topic | sought.wanted
        replies = [s for s in self.dialogue.everything if not s.by_person and s.step <= self.step and s.terms & terms]
        replies.sort(key=lambda each: -len(each.terms & terms))
        messages = {each.spans[-1].message for each in replies[:MOST_REPLIES]}
        return _relevant(sought.within(messages)) if messages else []
