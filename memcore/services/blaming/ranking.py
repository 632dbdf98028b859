"""Ranks memories by how likely each is to lie behind a reply."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from memcore.analysis.audit.judge import EMBEDDERS
from memcore.inference.models import Embedder
from memcore.language import clauses, words
from memcore.memory.builtin.pipeline.memory import unpack


class Match(NamedTuple):
    text: str
    score: float
    start: int
    end: int


def embedder_for(reply: str) -> str:
    return EMBEDDERS[words.is_english(reply)]


def rank(reply: str, memories: Mapping[str, bytes | None]) -> list[Match]:
    if not memories:
        return []
    embedder, parts, texts = Embedder(embedder_for(reply)), clauses.sentences(reply), list(memories)
    cosines = embedder.embed(texts) @ embedder.embed([part.text for part in parts]).T
    found = [Match(t, float(r.max()), parts[r.argmax()].start, parts[r.argmax()].end) for t, r in zip(texts, cosines)]
    return sorted(found, key=lambda match: -match.score)[:30]
