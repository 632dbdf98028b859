"""Stage 1: a message becomes self-contained facts, and all the rest is dropped with a reason."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from memcore.language import clauses, phrases, replies, secrets, words
from memcore.language.clauses import Clause
from memcore.language.english import patterns, vocabulary
from memcore.memory.builtin.local import sorting
from memcore.memory.builtin.local.sorting import NOT_THEIR_WORDS, Piece
from memcore.memory.builtin.local.wording import Wording
from memcore.memory.builtin.pipeline.protocols import Extraction, Turn
from memcore.model.conversation import Message
from memcore.model.events import Dropped, DropReason
from memcore.model.units import Span

MIN_WORDS_BESIDE_A_SECRET = 15
"""A piece with this many words probably says more than its secret, so it is kept, with the secret masked."""
SHORT_REQUEST = 20


@dataclass(frozen=True)
class LocalExtractor:
    sort: Callable[[Sequence[Turn]], list[list[Piece]]] = sorting.pieces

    def extract(self, turns: Sequence[Turn]) -> list[Extraction]:
        own = [
            Turn(message.model_copy(update={"text": secrets.mask(message.text)}), earlier)
            for message, earlier in turns
            if message.role == "user"
        ]
        read = (_Reading(*turn).run(pieces) for turn, pieces in zip(own, self.sort(own), strict=True))
        return [next(read) if message.role == "user" else _dropped_whole(message) for message, _ in turns]


def _dropped_whole(message: Message) -> Extraction:
    whole = Clause(message.text, 0).cut(0)
    if not whole.text or message.role == "user" or message.role == "log":
        return Extraction()
    span = Span(message=message.id, start=whole.start, end=whole.end)
    return Extraction(dropped=[Dropped(span=span, reason=message.role)])


class _Reading:
    """One pass over one person's message, which keeps or drops each piece."""

    def __init__(self, message: Message, earlier: Sequence[Message]) -> None:
        self._message, self._earlier = message, earlier
        self._wording = Wording(message, earlier)
        self._dropped: list[Dropped] = []

    def run(self, pieces: Sequence[Piece]) -> Extraction:
        follows_a_fact = False
        for position, piece in enumerate(pieces):
            self._wording.begin(piece, follows_a_fact)
            if reason := self._read(piece, opens_message=position == 0):
                self._drop(piece.clause, reason, goes_on=not follows_a_fact)
            follows_a_fact = reason is None
        return Extraction(self._wording.drafts, self._dropped)

    def _drop(self, clause: Clause, reason: DropReason, goes_on: bool) -> None:
        """Records a dropped clause. Consecutive lines of one log or pasted text become a single record."""
        span = self._wording.span(clause)
        if goes_on and reason in NOT_THEIR_WORDS and self._dropped and self._dropped[-1].reason == reason:
            span = span.model_copy(update={"start": self._dropped.pop().span.start})
        self._dropped.append(Dropped(span=span, reason=reason))

    def _read(self, piece: Piece, opens_message: bool) -> DropReason | None:
        """Keeps a draft of the piece, or returns the reason to drop it."""
        whole, reason, wording = piece.clause, piece.drop_reason, self._wording
        if shown := patterns.ATTACHMENT.fullmatch(whole.text):
            wording.keep_verbatim(f"{wording.speaker} shared {phrases.shown(shown['kind'], shown['caption'])}.", whole)
            return None
        if secrets.MASK * 3 in whole.text and (reason or len(whole.text.split()) < MIN_WORDS_BESIDE_A_SECRET):
            return "secret"
        asked = wording.previous if opens_message else None
        if asked and _answers_with_a_secret(whole.text, asked.text):
            return "secret"
        reply = replies.complete(whole, self._message.speaker, asked, wording.listeners)
        if reason in NOT_THEIR_WORDS and not (reply and patterns.YES.match(whole.text)):
            return reason
        if piece.is_a("other_language") or not words.is_english(whole.text):
            return self._read_other_language(whole)
        if reply and reason not in ("request", "question"):
            wording.keep_reply(reply, whole)
            return None
        return self._read_own_words(piece)

    def _read_other_language(self, clause: Clause) -> DropReason | None:
        if clause.is_question:
            return "question"
        if len(words.terms(clause.text)) < 2 and not words.IDEOGRAPH.search(clause.text):
            return "small_talk"
        self._wording.keep_verbatim(f"{self._wording.speaker}: {clause.text}", clause)
        return None

    def _read_own_words(self, piece: Piece) -> DropReason | None:
        whole, reason, wording = piece.clause, piece.drop_reason, self._wording
        clause = clauses.trim(whole, wording.listeners)
        if amended := replies.amend(clause, self._message.speaker, self._earlier):
            wording.keep_reply(amended, clause, corrects=True)
            return None
        if request := patterns.REMEMBER_THAT.match(clause.text):
            return wording.keep_statement(whole, clause.cut(request.end(), len(clause.text.rstrip("?"))))
        if self._is_an_instruction(piece, clause):
            wording.keep_verbatim(
                f'{wording.speaker} gave the instruction "{clause.text}"', clause, is_instruction=True
            )
            return None
        if (whole.is_question or clause.is_question) and (not wording.is_a_state or whole.text.endswith("?")):
            return "request" if reason == "request" else "question"
        if reason and not self._is_left_to_the_gate(piece, clause):
            return reason
        return wording.keep_statement(whole, clause)

    def _is_left_to_the_gate(self, piece: Piece, clause: Clause) -> bool:
        """Whether to draft a piece that the tagger would drop: remarks between people, or small talk about oneself."""
        wording = self._wording
        if wording.is_between_people:
            return piece.drop_reason != "question"
        was_asked = wording.previous is not None and wording.previous.text.rstrip().endswith("?")
        is_the_whole_message = wording.is_tidy and len(clauses.sentences(self._message.text)) == 1
        said = words.split(clause.text)
        tells_of_themself = not {"i", "my", "mine"}.isdisjoint(said) and vocabulary.SECOND_PERSON.isdisjoint(said)
        names_a_thing = bool(phrases.nouns(clause.text) or patterns.EMOJI_AS_OBJECT.match(clause.text))
        asks_nothing = not piece.is_a("request", "question")
        return asks_nothing and tells_of_themself and names_a_thing and (was_asked or is_the_whole_message)

    def _is_an_instruction(self, piece: Piece, clause: Clause) -> bool:
        """Whether it is a standing instruction. A statement such as "I prefer short answers" is an ordinary fact."""
        said, opening = words.split(clause.text), clause.text[:SHORT_REQUEST]
        asks_of_themself = patterns.QUESTION_OPENING.search(opening) and "you" not in said
        is_for_one_day = opening == clause.text and not vocabulary.TIME_WORDS.isdisjoint(said[-1:])
        if (
            self._wording.is_between_people
            or patterns.OPENS_WITH_I.match(opening)
            or asks_of_themself
            or is_for_one_day
        ):
            return False
        return piece.is_a("instruction") or bool(patterns.CALL_ME.match(clause.text))


def _answers_with_a_secret(reply: str, question: str) -> bool:
    """After "What is your PIN?", the reply has no words of its own that announce the secret."""
    if not question.endswith("?") or len(reply.split()) > 1:
        return False
    announced = f"{question[-100:-1]}: "
    return any(secret.start >= len(announced) for secret in secrets.find(announced + reply))
