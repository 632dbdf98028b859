"""Mistakes that memory systems really make, planted in the engine for the demo's second run.

Only the mistakes are scripted. What follows from them, and what the audit finds, is not. A fork of that run gets
the same engine, so that a fix mends only what it touches.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from memcore.language import dates
from memcore.memory.builtin.pipeline.protocols import (
    Decision,
    Draft,
    Engine,
    Extraction,
    Extractor,
    Scored,
    Synthesizer,
    Turn,
)
from memcore.model.conversation import Message
from memcore.model.events import Dropped
from memcore.model.units import Fact, Span

# Each is keyed by a word of the fact that it spoils.
MISWRITTEN = {
    "adopted": "Noor adopted a greyhound on 9 February 2025.",
    "glassblowing": "Noor teaches glassblowing to beginners.",
    "Steinway": "Noor bought a Steinway.",
}
OVERLOOKED = "Sunderland"
TAKEN_FROM_THE_ASSISTANT = {"marathon": "Noor runs a marathon every spring."}
NEVER_COMPARED = ("Tidewater", "penicillin")
MISMERGED = {"extra hot": "Noor would like a flat white, and likes it extra hot."}
WRONGLY_REPLACES = {"piano": "clarinet"}


def planted_in(engine: Engine) -> Engine:
    return replace(
        engine,
        extractor=_Careless(engine.extractor),
        synthesizer=_Hasty(engine.synthesizer),
        fallback=engine.fallback and planted_in(engine.fallback),
    )


@dataclass(frozen=True)
class _Careless:
    real: Extractor

    def extract(self, turns: Sequence[Turn]) -> list[Extraction]:
        return list(map(self._spoil, (turn.message for turn in turns), self.real.extract(turns)))

    def _spoil(self, message: Message, real: Extraction) -> Extraction:
        if claim := _lookup(TAKEN_FROM_THE_ASSISTANT, message.text):
            span = Span(message=message.id, start=0, end=len(message.text))
            fact = Fact(text=claim, sources=(span,), speaker="Noor", said_on=message.day, people=("Noor",))
            return Extraction([Draft(fact, information=0.8)])
        missed = [
            Dropped(span=d.fact.sources[-1], reason="small_talk") for d in real.drafts if OVERLOOKED in d.fact.text
        ]
        return Extraction([_miswritten(d) for d in real.drafts if OVERLOOKED not in d.fact.text], real.dropped + missed)


def _miswritten(draft: Draft) -> Draft:
    if not (text := _lookup(MISWRITTEN, draft.fact.text)):
        return draft
    changes = {"text": text, "period": next(iter(dates.periods(text)), None), "people": ("Noor",), "rewrites": ()}
    return replace(draft, fact=draft.fact.model_copy(update=changes))


@dataclass(frozen=True)
class _Hasty:
    real: Synthesizer

    def decide(self, draft: Draft, neighbours: Sequence[Scored], step: int) -> list[Decision]:
        text = draft.fact.text
        if any(word in text or word in draft.passage for word in NEVER_COMPARED):
            return []
        for neighbour in neighbours:
            if (victim := _lookup(WRONGLY_REPLACES, text)) and victim in neighbour.unit.text:
                return [Decision("change", neighbour.unit, "It gives another instrument.")]
        wording = _lookup(MISMERGED, text)
        return [replace(each, text=wording or each.text) for each in self.real.decide(draft, neighbours, step)]


def _lookup(table: dict[str, str], text: str) -> str | None:
    return next((value for word, value in table.items() if word in text), None)
