"""Stage 1 by a large model: a window of dialogue becomes units, each tied to its words by a quote."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Annotated, Literal

from pydantic import BaseModel, StringConstraints

from memcore.inference.llm.refusals import TooLong
from memcore.inference.llm.tasks import Model
from memcore.language import attributes, identify, names, secrets
from memcore.memory.builtin.llm import periods
from memcore.memory.builtin.pipeline.protocols import Draft, Extraction, Extractor, Turn
from memcore.model.conversation import Message
from memcore.model.errors import StepError
from memcore.model.events import Dropped, Failed, GateScore
from memcore.model.units import Fact, Span

CONTEXT_CHARACTERS = 400
"""Of an earlier message or an assistant's, only the end is sent: that is what a person replies to."""
EARLIER_MESSAGES = 2
SHORTEST_HALF = 200


class Given(BaseModel):
    message: int
    quote: str
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    people: list[str] = []
    entities: list[str] = []
    place: str | None = None
    first_day: date | None = None
    last_day: date | None = None
    corrects: bool = False


@dataclass(frozen=True)
class _Piece:
    """What is sent of a message."""

    message: Message
    text: str

    @classmethod
    def of(cls, message: Message, whole: bool) -> "_Piece":
        return cls(message, message.text if whole else message.text[-CONTEXT_CHARACTERS:])

    def data(self) -> dict[str, object]:
        message = self.message
        speaker = message.speaker if message.role == "user" else f"{message.speaker} (an assistant)"
        return {"day": message.day, "speaker": speaker, "text": self.text}


@dataclass(frozen=True)
class LlmCompressor:
    model: Model
    local: Extractor
    """The local extractor scores each message first. If no fact in a window reaches `gate`, no call is made."""
    gate: float
    falls_back: bool
    """Whether the local extractor's facts are used for a message on which the model fails."""

    def compress(self, window: Sequence[Message], earlier: Sequence[Message], known: Sequence[str]) -> list[Extraction]:
        said = [*earlier, *window]
        turns = [Turn(m, said[: len(earlier) + i][-EARLIER_MESSAGES:]) for i, m in enumerate(window)]
        by_rule = {m.id: each for m, each in zip(window, self.local.extract(turns), strict=True)}
        if all(draft.information < self.gate for each in by_rule.values() for draft in each.drafts):
            return [_gated(each) for each in by_rule.values()]
        found = {m.id: Extraction(dropped=[] if m.role == "user" else by_rule[m.id].dropped) for m in window}
        pieces = [_Piece.of(m, whole=m.role == "user") for m in window if m.role in ("user", "assistant")]
        before = [_Piece.of(m, whole=False) for m in earlier if m.role in ("user", "assistant")]
        self._read(pieces, before, known, found)
        return [self._or_local(found[id], by_rule[id]) for id in found]

    def _read(
        self, pieces: Sequence[_Piece], before: Sequence[_Piece], known: Sequence[str], found: dict[str, Extraction]
    ) -> None:
        people = list(dict.fromkeys(piece.message.id for piece in pieces if piece.message.role == "user"))
        data = {
            "known": known,
            "earlier": [piece.data() for piece in before[-EARLIER_MESSAGES:]],
            "messages": [{"id": number} | piece.data() for number, piece in enumerate(pieces, 1)],
        }
        if not people:
            return
        try:
            use = partial(self._draft, pieces, known)
            drafts = self.model.ask_for_list("compress", data, "units", Given, use, may_split=bool(_halves(pieces)))
        except StepError as error:
            halves = _halves(pieces) if isinstance(error, TooLong) else []
            failure = Failed(task="compress", reason=str(error), recovery="split" if halves else None)
            for id in people[:1] if halves else people:
                found[id].failures.append(failure)
            for half in halves:
                self._read(half, before, known, found)
                before = [_Piece(piece.message, piece.text[-CONTEXT_CHARACTERS:]) for piece in half]
            return
        for draft in drafts.usable:
            found[draft.fact.sources[0].message].drafts.append(draft)
        for id in people if drafts.failures else ():  # an item that is lost could be from any of them
            found[id].failures.extend(drafts.failures if id == people[-1] or not found[id].drafts else ())

    def _draft(self, pieces: Sequence[_Piece], known: Sequence[str], given: Given) -> Draft:
        if not 1 <= given.message <= len(pieces):
            raise StepError(f"there is no message {given.message}")
        cited = pieces[given.message - 1].message
        places = ((m, locate(given.quote, m.text)) for m in (cited, *(piece.message for piece in pieces)))
        message, quoted = next(((m, place) for m, place in places if place), (cited, None))
        if not message.text:
            raise StepError(f"message {given.message} is empty")
        start, end = quoted or (0, len(message.text))
        flaw: Literal["example", "unquoted"] | None = None if quoted else "unquoted"
        setting = attributes.read(given.text)
        fact = Fact(
            text=secrets.mask(given.text),
            sources=(Span(message=message.id, start=start, end=end),),
            speaker=message.speaker,
            said_on=message.day,
            people=tuple(dict.fromkeys(filter(None, [message.speaker, *given.people]))),
            entities=tuple(filter(None, given.entities)),
            places=tuple(filter(None, [given.place])),
            period=periods.between(given.first_day, given.last_day),
            attribute=setting.attribute if setting else None,
            flaw="example" if self._is_the_example(given.text, pieces, known) else flaw,
        )
        passage = f"{message.speaker}: {message.text[start:end]}" if identify.is_english(given.text) else ""
        return Draft(fact, information=1, definite=True, corrects=given.corrects, changes=0.5, passage=passage)

    def _is_the_example(self, text: str, pieces: Sequence[_Piece], known: Sequence[str]) -> bool:
        """Whether the text copies the prompt's example: it has a sentence or name that only the prompt has."""
        prompt = self.model.instructions("compress")
        said = " ".join([*known, *(f"{piece.message.speaker} {piece.text}" for piece in pieces)])
        marks = [*names.find(text).entities, *([text.rstrip(".")] if " " in text else [])]
        return any(
            re.search(rf"\b{re.escape(mark)}\b", prompt) and mark.casefold() not in said.casefold() for mark in marks
        )

    def _or_local(self, extraction: Extraction, by_rule: Extraction) -> Extraction:
        lost = [failure for failure in extraction.failures if not failure.recovery]
        if not (self.falls_back and lost and not extraction.drafts):
            return extraction
        return replace(by_rule, failures=[failure.model_copy(update={"recovery": "local"}) for failure in lost])


def locate(quote: str, text: str) -> tuple[int, int] | None:
    """Where a quote is, though a model may change its case, its spaces and the shape of its quotation marks."""
    if not (words := quote.strip(' \n"“”.…').split()):
        return None
    if (start := text.find(quote)) >= 0:
        return start, start + len(quote)
    pattern = r"\s+".join(re.sub("['’‘\"“”]", "['’‘\"“”]", re.escape(word)) for word in words)
    return found.span() if (found := re.search(pattern, text, re.IGNORECASE)) else None


def _halves(pieces: Sequence[_Piece]) -> list[Sequence[_Piece]]:
    if len(pieces) > 1:
        return [pieces[: len(pieces) // 2], pieces[len(pieces) // 2 :]]
    [piece], middle = pieces, len(pieces[0].text) // 2
    if middle < SHORTEST_HALF:
        return []
    middle = piece.text.rfind(". ", middle // 2, middle) + 1 or middle
    return [[_Piece(piece.message, text)] for text in (piece.text[:middle], piece.text[middle:])]


def _gated(by_rule: Extraction) -> Extraction:
    def dropped(draft: Draft) -> Dropped:
        information = round(draft.information, 2)
        score = GateScore(information=information, novelty=1, new_entities=0, total=information)
        return Dropped(span=draft.fact.sources[-1], reason="below_gate", score=score)

    return Extraction(dropped=[*by_rule.dropped, *map(dropped, by_rule.drafts)])
