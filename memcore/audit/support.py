"""Does a dialogue support a memory? It uses nothing but the dialogue and the memory's text."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from memcore.engines.local import dates, models, words
from memcore.engines.local.extractor import LocalExtractor
from memcore.model.conversation import Message
from memcore.model.record import Record
from memcore.model.run import Settings
from memcore.model.units import Fact, Span
from memcore.pipeline.runner import EARLIER_MESSAGES

ENTAILMENT_MODEL = "cross-encoder/nli-deberta-v3-xsmall"
EVIDENCE_FACTS = 3
FLAG_AT = 0.5

Kind = Literal["fabricated", "contradicted", "wrong_date"]


class Support(Record):
    verdict: Literal["supported", "flagged", "unchecked"]
    risk: float
    kind: Kind | None = None
    evidence: tuple[Span, ...] = ()


def check(messages: Sequence[Message], memories: Sequence[str]) -> list[Support]:
    """Each memory is held against what the people said, in the third person and with absolute dates."""
    facts = _facts(messages)
    if not facts or not memories:
        return [_judge(memory, []) for memory in memories]
    embedder = models.Embedder(Settings().embedder)
    similarities = embedder.embed(memories) @ embedder.embed([fact.text for fact in facts]).T
    return [
        _judge(memory, [facts[i] for i in np.argsort(-row, kind="stable")[:EVIDENCE_FACTS]])
        for memory, row in zip(memories, similarities, strict=True)
    ]


def _facts(messages: Sequence[Message]) -> list[Fact]:
    extractor = LocalExtractor()
    return [
        draft.fact
        for i, message in enumerate(messages)
        for draft in extractor.extract(message, messages[max(0, i - EARLIER_MESSAGES) : i]).drafts
    ]


def _judge(memory: str, nearest: list[Fact]) -> Support:
    if not words.is_english(memory) or (nearest and not words.is_english(nearest[0].text)):
        return Support(verdict="unchecked", risk=FLAG_AT)
    if not nearest:
        return Support(verdict="flagged", risk=1, kind="fabricated")
    evidence = tuple(dict.fromkeys(span for fact in nearest for span in fact.sources))
    if _misdated(memory, nearest[0]):
        return Support(verdict="flagged", risk=1, kind="wrong_date", evidence=nearest[0].sources)
    premises = dict.fromkeys([nearest[0].text, " ".join(fact.text for fact in nearest)])
    readings = models.Entailment(ENTAILMENT_MODEL).judge([(premise, _dates_in_words(memory)) for premise in premises])
    best = max(readings, key=lambda reading: reading["entailment"])
    risk = round(1 - best["entailment"], 3)
    if risk < FLAG_AT:
        return Support(verdict="supported", risk=risk, evidence=evidence)
    kind: Kind = "contradicted" if best["contradiction"] > best["neutral"] else "fabricated"
    return Support(verdict="flagged", risk=risk, kind=kind, evidence=evidence)


def _misdated(memory: str, fact: Fact) -> bool:
    """Entailment models are poor at dates, so those are compared exactly."""
    claimed = dates.find(memory, None)
    return bool(fact.period and claimed) and not any(fact.period and m.period.overlaps(fact.period) for m in claimed)


def _dates_in_words(memory: str) -> str:
    for mention in reversed(dates.find(memory, None)):
        memory = memory[: mention.start] + mention.period.label + memory[mention.end :]
    return memory
