"""Cuts a person's message into pieces that each say one thing, and classifies each piece."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import cast

from memcore.inference.tagger import Sort, Tagger, Tags
from memcore.language import clauses, parts, pronouns, words
from memcore.language.clauses import Clause
from memcore.language.english import patterns, vocabulary
from memcore.memory.builtin.pipeline.protocols import Turn
from memcore.model.conversation import Message
from memcore.model.events import DropReason
from memcore.model.text import plain_spaces

STATEMENTS: tuple[Sort, ...] = ("state", "statement", "change")
OWN: tuple[Sort, ...] = (*STATEMENTS, "correction", "instruction", "other_language")
"""The sorts that are the speaker's own words, and may be worth remembering."""
NOT_THEIR_WORDS: tuple[Sort, ...] = ("code", "metadata", "recall", "pasted", "role_play")
BORROWED: tuple[Sort, ...] = ("pasted", "role_play")
DOUBT_IN_A_FRAME = 0.15
SURE = 0.9
"""If the tagger is this sure that several sentences are pasted or pretended, they need no outward sign."""
BREAK_AT = 0.4
SET_OFF = re.compile(r"(?s:```.*?(?:```|\Z))|^> .*", re.MULTILINE)
"""A fenced block, or a line that is quoted as in an email."""
MARKUP = re.compile(r"[:\n\[<{(|=]")


@dataclass(frozen=True)
class Piece:
    clause: Clause
    odds: dict[Sort, float] = field(default_factory=lambda: {"statement": 1})
    subject: str = ""
    """The words that it shares with the piece before: "I", for the second half of "I row and play chess"."""

    def chance(self, *sorts: Sort) -> float:
        return sum(self.odds.get(sort, 0) for sort in sorts)

    def is_a(self, *sorts: Sort) -> bool:
        return self.chance(*sorts) >= 0.5

    @property
    def drop_reason(self) -> DropReason | None:
        if self.is_a(*OWN):
            return None
        return cast(DropReason, max((sort for sort in self.odds if sort not in OWN), key=self.chance))


def pieces(turns: Sequence[Turn]) -> list[list[Piece]]:
    """Each message's pieces. The tagger reads all the messages at once, which is twice as fast."""
    turns = [Turn(message, [each for each in earlier if each.session == message.session]) for message, earlier in turns]
    prompts = [lately[-1].text if lately and lately[-1].role == "assistant" else "" for _, lately in turns]
    texts = [(plain_spaces(turn.message.text), prompt) for turn, prompt in zip(turns, prompts, strict=True)]
    return list(map(_pieces, turns, prompts, Tagger().tag(texts) if texts else ()))


def _pieces(turn: Turn, prompt: str, tags: Tags) -> list[Piece]:
    message, lately = turn
    found: list[Piece] = []
    for clause, is_set_off in _clauses(message.text):
        if is_set_off:
            odds = tags.between(clause.start, clause.end)
            sorts = ("pasted",) if clause.text.startswith(">") else ("code", "metadata", "recall", "pasted")
            found.append(Piece(clause, {sort: chance for sort, chance in odds.items() if sort in sorts}))
        else:
            found += _cut(clause, tags)
    for sort in _ruled_out(message, lately, prompt, tags):
        found = [_as_their_own(piece, sort) for piece in found]
    return list(accumulate(found, _in_the_light_of))


def _ruled_out(message: Message, lately: Sequence[Message], prompt: str, tags: Tags) -> Iterator[Sort]:
    """The sorts that the message cannot be, because it has none of their usual cue words or markup."""
    said = patterns.ATTACHMENT.sub("", message.text)
    asks = tags.highest("request", "question") >= 0.5
    overall = tags.between(0, len(message.text))
    is_sure = sum(overall[sort] for sort in BORROWED) >= SURE and len(clauses.sentences(said)) > 1
    if not (is_sure or asks or patterns.HANDS_OVER_TEXT.search(said) or patterns.ASKS_FOR_TEXT.search(prompt)):
        yield "pasted"
    own_messages = [said, *(each.text for each in lately if each.role == "user")]
    if not (is_sure or any(map(patterns.SETS_UP_PRETENCE.search, own_messages))):
        yield "role_play"
    if not MARKUP.search(said):
        yield from ("recall", "metadata")


def _as_their_own(piece: Piece, sort: Sort) -> Piece:
    """Moves the probability of `sort` to a statement. The tagger can mistake real facts for pasting or role-play."""
    if piece.drop_reason != sort or "state" not in piece.odds:
        return piece
    likelier = max(STATEMENTS, key=piece.chance)
    return replace(piece, odds=piece.odds | {sort: 0, likelier: piece.chance(likelier, sort)})


def _in_the_light_of(before: Piece, piece: Piece) -> Piece:
    """After a sign of pasted text or role-play, a low probability is enough to mark the next piece as such too."""
    is_framed = before.drop_reason in BORROWED or (before.drop_reason == "request" and before.clause.text[-1] == ":")
    if not is_framed or piece.drop_reason or piece.chance(*BORROWED) < DOUBT_IN_A_FRAME:
        return piece
    return replace(piece, odds={sort: piece.odds[sort] for sort in BORROWED})


def all_own(turns: Sequence[Turn]) -> list[list[Piece]]:
    """Treats every clause as the speaker's own statement, and so needs no model."""
    return [[Piece(clause) for clause, _ in _clauses(turn.message.text)] for turn in turns]


def _clauses(text: str) -> Iterator[tuple[Clause, bool]]:
    """Each clause, and whether it is a fenced block or a quoted line."""
    edges = [0, *(edge for found in SET_OFF.finditer(text) for edge in found.span()), len(text)]
    for number, (start, end) in enumerate(pairwise(edges)):
        if number % 2:
            yield Clause(text, 0).cut(start, end), True
        else:
            for clause in clauses.split(clauses.unwrap(text[start:end])):
                yield Clause(clause.text, start + clause.start), False


def _cut(clause: Clause, tags: Tags) -> Iterator[Piece]:
    """Cuts where the tagger sees a break, if both sides still mean the same alone."""

    def piece(start: int, end: int | None, subject: str = "") -> Piece:
        part = clause.cut(start, end)
        return Piece(part, tags.between(part.start, part.end), subject)

    breaks = [at - clause.start for at in tags.breaks_between(clause.start + 1, clause.end, BREAK_AT)]
    breaks += [found.start() for found in patterns.NEW_SUBJECT.finditer(clause.text)]
    breaks = sorted({at for at in breaks if clause.text[at - 1].isspace()})
    start, subject = 0, ""
    for at, following in zip(breaks, [*breaks[1:], None], strict=False):
        left, right = piece(start, at, subject), piece(at, following)
        if (shared := _subject_if_cut(left, right, clause.cut(at).text)) is not None:
            yield replace(left, clause=left.clause.cut(0, len(left.clause.text.rstrip(",;—–- "))))
            start, subject = at, shared
    yield piece(start, None, subject)


def _subject_if_cut(left: Piece, right: Piece, rest: str) -> str | None:
    """The subject that `right` needs after a cut, or "" if it needs none. None if the two must stay together."""
    before = f"{left.subject} {clauses.trim(left.clause, ()).text}".strip()
    is_only_an_opener = not clauses.trim(Clause(f"{left.clause.text} ", 0), ()).text
    whole = f"{before} {rest}"
    is_one_phrase = patterns.AMENDMENT.match(whole) or patterns.REMEMBER_THAT.match(whole) or rest.startswith("or ")
    last_word = pronouns.expand(before.rpartition(" ")[2]).lower()
    is_unfinished = last_word in vocabulary.NEVER_LAST | vocabulary.SUBORDINATORS
    if is_only_an_opener or is_one_phrase or is_unfinished or before.count('"') % 2:
        return None
    if bool(left.drop_reason) != bool(right.drop_reason):
        # In "I don't think I'm allergic", the second half alone would say the opposite.
        governs = patterns.WIDE_SCOPE.search(before) or (words.is_negated(before) and before[-1].isalnum())
        return None if governs and left.drop_reason else ""
    if left.drop_reason or patterns.WIDE_SCOPE.search(before):
        return None
    if left.is_a("instruction") != right.is_a("instruction"):
        return ""
    may_change = left.is_a("state", "change") or right.is_a("state", "change")
    return parts.shared_subject(before, rest) if may_change else None
