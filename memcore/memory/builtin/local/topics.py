"""Finds nearby words to quote with a remark whose "it" cannot safely be replaced by a name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memcore.language import clauses, phrases, pronouns, referents, replies, words
from memcore.language.clauses import Clause
from memcore.language.english import patterns, vocabulary
from memcore.model.conversation import Message
from memcore.model.units import Span

MESSAGES_BACK = 3
OPENING_CLAUSES = 3
"""After this many clauses of a message, an "it" is no longer taken to refer to an earlier message."""
MAX_WORDS = 16
OPENING_CHARACTERS = 12
"""A noun phrase that starts within this many characters is taken as the statement's topic."""


@dataclass(frozen=True)
class Topic:
    opening: str
    """Words to put before the remark: 'Asked "How is your cat?"'."""
    span: Span
    words: str = ""


def asked(message: Message, previous: Message | None) -> Topic | None:
    """The open question that the message answers, even if an assistant asked it."""
    question = replies.open_question(message.speaker, previous)
    if not question or not previous or previous.session != message.session:
        return None
    return Topic(f'Asked "{question.statement}"', question.completes, question.statement)


def find(said: str, start: int, message: Message, earlier: Sequence[Message]) -> Topic | None:
    """Finds the topic of the clause at `start`. It never quotes an assistant, whose words may hold false claims."""
    leaning = referents.leaning(said) | {found[0].lower() for found in [patterns.OPENS_WITH_HE.match(said)] if found}
    pointed_at = {words.lemma(p.head) for p in phrases.nouns(said) if p.determiner in leaning & vocabulary.POINTING}
    for source, clause in _candidates(message, start, earlier, pointing=bool(leaning & vocabulary.POINTING)):
        span = Span(message=source.id, start=clause.start, end=clause.end)
        is_own = source.speaker == message.speaker
        if shown := patterns.ATTACHMENT.fullmatch(clause.text):
            is_in_view = source is message or source is earlier[-1]
            if is_in_view and (leaning & vocabulary.POINTING or (leaning == {"it"} and not words.has_past_tense(said))):
                return Topic(f"Of {phrases.shown(shown['kind'], shown['caption'])}", span)
        elif clause.is_question:
            if not is_own and _names_it(clause.text, leaning, pointed_at, anywhere=True):
                return Topic(f'Asked "{clause.text}"', span)
        elif leaning and _names_it(clause.text, leaning, pointed_at, anywhere=source is message):
            return Topic(
                f'{"Having said" if is_own else "Replying to"} "{clause.text.removesuffix(" and").rstrip(".!,—–- ")}"',
                span,
            )
    return None


def _candidates(
    message: Message, start: int, earlier: Sequence[Message], pointing: bool
) -> Iterator[tuple[Message, Clause]]:
    """Clauses that may name the topic, likeliest first: a picture, then each message's questions and last words."""
    if pointing and (shown := patterns.ATTACHMENT.search(message.text)):
        yield message, Clause(shown[0], shown.start())
    for clause in clauses.last(message.text[:start])[-1:]:
        if phrases.has_finite_verb(clause.text) and vocabulary.SECOND_PERSON.isdisjoint(words.split(clause.text)):
            yield message, clauses.trim(clause, ())
    if len(clauses.last(message.text[:start])) > OPENING_CLAUSES:
        return
    for before in reversed(earlier[-MESSAGES_BACK:]):
        if before.session != message.session or before.role != "user":
            return
        for clause in sorted(clauses.last(before.text), key=lambda clause: (not clause.is_question, -clause.start)):
            yield before, clauses.trim(clause, [message.speaker])


def _names_it(text: str, leaning: set[str], pointed_at: set[str], anywhere: bool) -> bool:
    said = pronouns.expand(text)
    if len(words.split(text)) > MAX_WORDS or '"' in text or referents.leaning(said) - vocabulary.POINTING:
        return False
    things = [
        phrase
        for phrase in phrases.nouns(said)
        if (anywhere and phrase.start)
        or (phrase.determiner in vocabulary.DEFINITE and phrase.start <= OPENING_CHARACTERS)
    ]
    if said.partition(" ")[0].lower() in vocabulary.POINTING and not any(thing.determiner for thing in things):
        return False  # "That looks great"
    if pointed_at:
        return any(words.lemma(thing.head) in pointed_at for thing in things)
    return any(map(referents.can_be_they, things)) if leaning & vocabulary.THEY else bool(things)
