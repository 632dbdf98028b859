"""A message typed to a space: what it tells is remembered, and what it asks is answered."""

from dataclasses import dataclass

from memcore.formats.builder import MAX_QUESTION_CHARACTERS
from memcore.language import phrases, words
from memcore.language.english import patterns, questions, vocabulary
from memcore.memory.builtin.local import sorting
from memcore.memory.builtin.local.sorting import Piece
from memcore.memory.builtin.pipeline.protocols import Turn
from memcore.model.answers import Answer
from memcore.model.conversation import Message
from memcore.model.errors import InputError
from memcore.services.spaces.space import MAX_TEXT_CHARACTERS, Space

LEAST_QUESTION_CHANCE = 0.2
"""After a word such as "who", this much of the tagger's belief is enough."""


@dataclass(frozen=True)
class Reading:
    told: list[str]
    asked: list[str]


@dataclass(frozen=True)
class Receipt:
    told: list[str]
    is_stored: bool
    """Whether the statements changed memory. The pipeline may have dropped them all."""
    answers: list[tuple[str, Answer]]


def send(space: Space, text: str, speaker: str, key: str) -> Receipt:
    """A second call with the same `key` stores only what the first did not, so a sender can safely try again."""
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(f"A message can have at most {MAX_TEXT_CHARACTERS:,} characters.")
    reading, is_stored = read(text), False
    if reading.told:
        # The whole message goes in, so that the trace has it as it was typed. The pipeline drops its questions.
        changes = space.remember(text, speaker, key=key).changes
        is_stored = any(change.unit for change in changes)
    answers = [
        (question, space.ask_once(question, speaker, f"{key}-{number}"))
        for number, question in enumerate(reading.asked)
    ]
    return Receipt(reading.told, is_stored, answers)


def read(text: str) -> Reading:
    """Sorts a message's pieces. Small talk is left out, unless there is nothing else."""
    told: list[str] = []
    asked: list[str] = []
    for piece in sorting.pieces([Turn(Message(id="typed", speaker="User", role="user", text=text), [])])[0]:
        if piece.drop_reason == "small_talk":
            continue
        if not _asks(piece):
            told.append(piece.clause.text)
        elif not (told and _is_a_tag(piece.clause.text)):
            asked.append(piece.clause.text)
    return Reading(told if told or asked else [text], asked)


def _asks(piece: Piece) -> bool:
    text = piece.clause.text
    if patterns.REMEMBER_THAT.match(text) or piece.is_a("instruction") or len(text) > MAX_QUESTION_CHARACTERS:
        return False
    if piece.drop_reason:
        return piece.drop_reason in ("question", "request")
    opens_as_one = patterns.WH_QUESTION.match(text) and piece.chance("question") >= LEAST_QUESTION_CHANCE
    return piece.clause.is_question or bool(opens_as_one)


def _is_a_tag(question: str) -> bool:
    """ "Did I tell you?" names nothing to look up: it has at most a verb, and that is addressed to the listener."""
    if patterns.WH_QUESTION.search(question) or phrases.nouns(question):
        return False
    telling = [word for word in words.weighty_words(question) if words.lemma(word) not in questions.FRAMING]
    is_to_the_listener = not vocabulary.SECOND_PERSON.isdisjoint(words.split(question))
    return not telling or (is_to_the_listener and len(telling) == 1)
