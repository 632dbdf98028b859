"""Turns labelled memories into training examples. Passages are found just as the audit finds them."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from memcore.analysis.audit import claims, passages, staleness
from memcore.analysis.audit.claims import Claim
from memcore.analysis.audit.dialogue import Statement
from memcore.analysis.audit.evidence import WHOLE_DIALOGUE, Corpus, Scores
from memcore.analysis.audit.judge import Judge, Question
from memcore.inference import weights
from memcore.inference.training import Example
from memcore.inference.weights import LABELS, SOUND, Task
from memcore.model.conversation import Message
from memcore.model.findings import Words

FALSE = frozenset(LABELS["support"]) - SOUND["support"]


@dataclass(frozen=True)
class LabelledMemory:
    text: str
    label: str
    """A label of the support task, or "stale", or "false" for a fault of no given kind."""
    sources: tuple[int, ...] = ()
    """The steps that it rests on, if they are known."""
    ended_at: int | None = None
    words: Words = ()
    """The faulty words, if only part of the memory is at fault."""

    @property
    def is_faulty(self) -> bool:
        return self.label not in SOUND["support"]


@dataclass(frozen=True)
class History:
    name: str
    messages: Sequence[Message]
    """The first message is step 1."""
    memories: Sequence[LabelledMemory]


@dataclass(frozen=True)
class Lesson:
    task: Task
    question: Question
    labels: frozenset[str]
    rank: int = 0
    """For a message that does not end the claim: how many other messages were nearer to the claim."""

    @property
    def adapter(self) -> str:
        return weights.name_of(self.task, self.question.is_english)

    @property
    def is_sound(self) -> bool:
        return self.labels <= SOUND[self.task]

    @property
    def example(self) -> Example:
        return Example((self.question.passage, self.question.claim), self.labels)


def lessons(history: History, judge: Judge) -> Iterator[Lesson]:
    corpus = Corpus.of(enumerate(history.messages, 1), [memory.text for memory in history.memories], judge)
    labelled = [each for memory in history.memories for each in labelled_claims(memory, corpus)]
    similarities = corpus.similarities([claim.searched for claim, _, _ in labelled])
    for (claim, label, memory), cosines in zip(labelled, similarities, strict=True):
        if label == "stale":
            yield from _stale_claim_lessons(claim, memory, cosines, corpus)
            continue
        yield from _support_lessons(claim, label, memory, cosines, corpus)
        if label == "supported":
            yield from _current_claim_lessons(claim, memory, cosines, corpus)


def sample(some: Iterable[Lesson], sound: int, faulty: int) -> list[Lesson]:
    """Draws at most `sound` and `faulty` lessons, preferring messages near their claim, which teach the most."""
    chance = random.Random(0)
    drawn = sorted(some, key=lambda lesson: chance.random() * (1 + lesson.rank) ** 2)
    return [each for each in drawn if each.is_sound][:sound] + [each for each in drawn if not each.is_sound][:faulty]


def labelled_claims(memory: LabelledMemory, corpus: Corpus) -> Iterator[tuple[Claim, str, LabelledMemory]]:
    """A memory of several claims teaches nothing unless it is known which of them is at fault."""
    parts = claims.split(memory.text, corpus.people)
    for claim in parts:
        if len(parts) == 1 or not memory.is_faulty:
            yield claim, memory.label, memory
        elif memory.words:
            is_marked = any(start < claim.clause.end and claim.clause.start < end for start, end in memory.words)
            yield claim, memory.label if is_marked else "supported", memory


def _support_lessons(
    claim: Claim, label: str, memory: LabelledMemory, cosines: Scores, corpus: Corpus
) -> Iterator[Lesson]:
    passage = passages.around(corpus.find(claim, cosines, WHOLE_DIALOGUE), corpus, WHOLE_DIALOGUE)
    shows_its_source = not memory.sources or any(statement.step in memory.sources for statement in passage)
    if passage and (shows_its_source or label in FALSE):
        labels = frozenset({label}) if shows_its_source and label != "false" else FALSE
        yield Lesson("support", passages.question(passage, claim.text, claim.is_english), labels)


def _stale_claim_lessons(claim: Claim, memory: LabelledMemory, cosines: Scores, corpus: Corpus) -> Iterator[Lesson]:
    """Messages after the one that ended the claim are left out, since they may or may not end it again."""
    if not (end := memory.ended_at or _likeliest_end(claim, cosines, corpus)):
        return
    for statement in staleness.nearest_of_each_message(claim, cosines, corpus, corpus.steps == end):
        yield Lesson("change", staleness.question(claim, statement, corpus), frozenset({"ends"}))
    between = range(min(memory.sources, default=end) + 1, end)
    yield from _no_end_lessons(claim, staleness.suspects(claim, cosines, corpus, between), corpus)


def _likeliest_end(claim: Claim, cosines: Scores, corpus: Corpus) -> int | None:
    """Guesses the step that ended a claim, for a reviewer who called it stale without selecting evidence."""
    source = staleness.source_of(claim, cosines, corpus, WHOLE_DIALOGUE)
    later = staleness.suspects(claim, cosines, corpus, WHOLE_DIALOGUE[source.step + 1 :])
    risks = corpus.judge.ends([staleness.question(claim, statement, corpus) for statement in later])
    return later[risks.index(max(risks))].step if later else None


def _current_claim_lessons(claim: Claim, memory: LabelledMemory, cosines: Scores, corpus: Corpus) -> Iterator[Lesson]:
    """Includes the claim's own source, which the audit reads when it mistakes an earlier message for the source."""
    guessed = staleness.source_of(claim, cosines, corpus, WHOLE_DIALOGUE).step
    source = max(memory.sources, default=guessed)
    own = staleness.nearest_of_each_message(claim, cosines, corpus, corpus.steps == source)
    yield from _no_end_lessons(claim, own, corpus, first_rank=0 if guessed < source else 2)
    later = staleness.suspects(claim, cosines, corpus, WHOLE_DIALOGUE[source + 1 :])
    yield from _no_end_lessons(claim, later, corpus)


def _no_end_lessons(claim: Claim, said: Sequence[Statement], corpus: Corpus, first_rank: int = 0) -> Iterator[Lesson]:
    for rank, statement in enumerate(said, first_rank):
        yield Lesson("change", staleness.question(claim, statement, corpus), SOUND["change"], rank)
