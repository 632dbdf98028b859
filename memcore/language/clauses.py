"""Cutting a message into clauses that each say one thing, without losing their place in it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise

from memcore.language import words
from memcore.language.english import patterns, vocabulary
from memcore.model.text import plain_spaces

MAX_CHARACTERS = 400
WRAPPED_LINE = 55
"""A line of this many characters that has no full stop was probably wrapped by a program."""
MIN_WORDS_BEFORE_BREAK = 3
EMOJI = "[\u2600-\u27bf\U0001f300-\U0001faff\ufe0f]"
SENTENCE_END = re.compile(
    rf"""(?<![.!?…])[.!?…]++["”’')]*+(?=\s|$)|[。！？]+|\n|(?<!{EMOJI}){EMOJI}++(?= (?:I|My|We|It)\b)"""
)
QUOTED = re.compile(r'"[^"\n]{1,200}"|“[^”\n]{1,200}”')
LAST_WORD = re.compile(r"[\w.]*$")
ADDRESSED_FIRST = re.compile(r"([A-Z]\w+)\s*(?:[,!:]|[–—-]\s)\s*")
ADDRESSED_LAST = re.compile(r",\s*([A-Z]\w+)\W*$")
LABEL = re.compile(r"[\w ]{1,30}: ")
BULLET = re.compile(r"(?:[-*•]|\d+\))\s+")


@dataclass(frozen=True)
class Clause:
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def cut(self, start: int, end: int | None = None) -> "Clause":
        """A part of this clause, without the spaces around it."""
        part = self.text[start:end]
        return Clause(part.strip(), self.start + start + len(part) - len(part.lstrip()))

    @property
    def is_question(self) -> bool:
        if patterns.TAG_QUESTION.search(self.text):
            return False
        ending = self.text.rstrip("!\"”') ")
        return ending.endswith(("?", "？")) or bool(patterns.QUESTION_OPENING.match(self.text))


def split(text: str) -> list[Clause]:
    return [clause for sentence in sentences(text) for clause in _clauses(sentence) if clause.text]


def unwrap(text: str) -> str:
    """Puts a space for each line break that falls in the middle of a sentence. The length stays the same."""
    lines = text.split("\n")
    joints = [" " if _runs_on(line.rstrip(), following.lstrip()) else "\n" for line, following in pairwise(lines)]
    return "".join(line + joint for line, joint in zip(lines, [*joints, ""], strict=True))


def _runs_on(line: str, following: str) -> bool:
    said, next_said = words.split(line[-40:]), words.split(following[:40])
    if not (said and next_said and following[0].isalnum()) or BULLET.match(following) or LABEL.match(following):
        return False
    if not (line[-1].isalnum() or line[-1] == ","):
        return False
    is_unfinished = said[-1] in vocabulary.NEVER_LAST or (line[-1] == "," and following[0].islower())
    opens_a_sentence = next_said[0] in vocabulary.SUBJECTS | {"im", "my"}
    is_wrapped = len(line) >= WRAPPED_LINE or (following[0].islower() and line[0].isupper())
    goes_on = next_said[0] in vocabulary.PREPOSITIONS and following[0].islower()
    return is_unfinished or goes_on or (is_wrapped and not opens_a_sentence and not BULLET.match(line))


def last(text: str) -> list[Clause]:
    """The clauses at the end of a text, however long it is."""
    offset = max(0, len(text) - 2 * MAX_CHARACTERS)
    return [Clause(clause.text, offset + clause.start) for clause in split(text[offset:])]


def sentences(text: str) -> list[Clause]:
    whole = Clause(plain_spaces(text), 0)  # the rules know only the ordinary space
    return [piece for sentence in _sentences(whole) for piece in _bounded(sentence) if piece.text]


def trim(clause: Clause, listeners: Collection[str]) -> Clause:
    """Strips a clause's openers, such as "Oh, by the way,", its sign-off, and the name of whoever is addressed."""
    while True:
        named = ADDRESSED_FIRST.match(clause.text)
        opener = BULLET.match(clause.text) or patterns.LEAD_IN.match(clause.text)
        if not (opener := opener or (named if named and is_called(named[1], listeners) else None)):
            break
        clause = clause.cut(opener.end())
    named = ADDRESSED_LAST.search(clause.text)
    closer = (
        patterns.TAG_QUESTION.search(clause.text)
        or patterns.SIGN_OFF.search(clause.text)
        or (named if named and is_called(named[1], listeners) else None)
    )
    return clause.cut(0, closer.start()) if closer else clause


def is_called(name: str, people: Collection[str]) -> str | None:
    """Which of `people` goes by `name`: in full, by first name, or by a short form such as "Mel"."""
    name = name.casefold()
    exact = (person for person in people if name in (person.casefold(), person.casefold().partition(" ")[0]))
    short = (person for person in people if len(name) >= 3 and person.casefold().startswith(name))
    return next(exact, None) or next(short, None)


def _sentences(message: Clause) -> Iterator[Clause]:
    text = message.text
    attachments = [found.span() for found in patterns.ATTACHMENT.finditer(text)]
    unbreakable = [*attachments, *(found.span() for found in QUOTED.finditer(text))]
    inside = {position for start, end in unbreakable for position in range(start + 1, end)}
    cuts = {0, len(text), *(edge for span in attachments for edge in span)}
    for found in SENTENCE_END.finditer(text):
        if found.end() not in inside and not (found[0] == "." and _is_abbreviation(text, found.start())):
            cuts.add(found.end())
    ordered = sorted(cuts)
    yield from map(message.cut, ordered, ordered[1:])


def _is_abbreviation(text: str, stop: int) -> bool:
    word = found[0] if (found := LAST_WORD.search(text[max(0, stop - 12) : stop])) else ""
    return word.lower() in vocabulary.ABBREVIATIONS or bool(re.fullmatch(r"(?:[A-Z]\.)*[A-HJ-Z]", word))


def _bounded(sentence: Clause) -> Iterator[Clause]:
    """A sentence that runs on and on is cut at a comma or a space."""
    text, start = sentence.text, 0
    while len(text) - start > MAX_CHARACTERS:
        half, limit = start + MAX_CHARACTERS // 2, start + MAX_CHARACTERS
        end = text.rfind(",", half, limit) + 1 or text.rfind(" ", half, limit) + 1 or limit
        yield sentence.cut(start, end)
        start = end
    yield sentence.cut(start)


def _clauses(sentence: Clause) -> Iterator[Clause]:
    start = 0
    for found in patterns.CLAUSE_BREAK.finditer(sentence.text):
        before = sentence.text[start : found.start()]
        if patterns.WIDE_SCOPE.search(before) or before.count('"') % 2:
            break
        if _can_stand_alone(before, joined_by=found[0].strip()):
            yield sentence.cut(start, found.start())
            start = found.end()
    yield sentence.cut(start)


def _can_stand_alone(text: str, joined_by: str) -> bool:
    if joined_by == "and":  # "Last week my sister and I went" is one clause
        last_part = words.split(text.rpartition(",")[2])
        return "i" in last_part and len(last_part) >= MIN_WORDS_BEFORE_BREAK and last_part[-2] != "my"
    return not joined_by[-1].isalpha() or len(words.split(text)) >= MIN_WORDS_BEFORE_BREAK
