"""Ranks memories by how likely each is to lie behind a reply.

Most of a reply has nothing to do with memory, so each memory is scored by the sentence or clause that it fits best.
Where many memories compete, a language model then reorders the best few: it knows better what a reply implies.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from memcore.analysis.audit.judge import EMBEDDERS, Vectors
from memcore.inference import reader
from memcore.inference.models import Embedder
from memcore.language import clauses, words
from memcore.language.clauses import Clause
from memcore.memory.builtin.pipeline.memory import pack, unpack
from memcore.model.record import digest

BEST = 40
IMPERSONAL_PENALTY = 0.15
"""A part of the reply that does not address the user seldom comes from memory."""
ADDRESSES_THE_USER = re.compile(r"\byour?\b", re.IGNORECASE)
CLAUSE_BREAK = re.compile(r"[,;:] ")
FEWEST_CLAUSE_WORDS = 3
MOST_CACHED = 20_000
MANY, REREAD, REREADING_WEIGHT, MOST_TOKENS = 50, 12, 0.01, 48
PROMPT = 'An assistant said to a user: "{}"\nWhat does the assistant know about the user?'
EMPTY_REPLY = "Happy to help!"

_cached: dict[str, bytes] = {}
"""The vectors of memories that are stored with none. The keys are digests, so no erased text stays here."""


class Match(NamedTuple):
    text: str
    score: float
    start: int
    end: int
    """The sentence of the reply that it fits best."""


def embedder_for(reply: str) -> str:
    return EMBEDDERS[words.is_english(reply)]


def rank(reply: str, memories: Mapping[str, bytes | None]) -> list[Match]:
    """The best few, best first. Each memory's text comes with its vector from `embedder_for(reply)`, if it has one."""
    if not memories:
        return []
    embedder, texts, parts = Embedder(embedder_for(reply)), list(memories), _parts(reply)
    cosines = _vectors(embedder, memories) @ embedder.embed([part for part, _ in parts]).T
    fits = cosines - [0 if ADDRESSES_THE_USER.search(part) else IMPERSONAL_PENALTY for part, _ in parts]
    matches = []
    for row in np.argsort(-fits.max(axis=1), kind="stable")[:BEST]:
        _, sentence = parts[fits[row].argmax()]
        matches.append(Match(texts[row], float(fits[row].max()), sentence.start, sentence.end))
    if len(texts) > MANY and words.is_english(reply):
        matches[:REREAD] = _reread(reply, matches[:REREAD])
    return matches


def _reread(reply: str, matches: list[Match]) -> list[Match]:
    """Adds how much likelier the reply makes each memory than a reply that says nothing does."""
    model, texts = reader.Reader(reader.BASE), [match.text for match in matches]
    given, anyway = (model.likelihoods(PROMPT.format(each), texts, MOST_TOKENS) for each in (reply, EMPTY_REPLY))
    gains = np.subtract(given, anyway)
    bonuses = REREADING_WEIGHT * (gains - gains.min())  # none may fall behind those that were not reread
    raised = [match._replace(score=match.score + float(bonus)) for match, bonus in zip(matches, bonuses, strict=True)]
    return sorted(raised, key=lambda match: -match.score)


def _parts(reply: str) -> list[tuple[str, Clause]]:
    """Each sentence, each of its clauses, and the whole reply, with the sentence to show for each."""
    parts: dict[str, Clause] = {}
    for sentence in clauses.sentences(reply):
        pieces = CLAUSE_BREAK.split(sentence.text)
        long_enough = [piece for piece in pieces if len(piece.split()) >= FEWEST_CLAUSE_WORDS]
        parts |= dict.fromkeys([sentence.text, *long_enough], sentence)
    parts.setdefault(reply, Clause(reply, 0))
    return list(parts.items())


def _vectors(embedder: Embedder, memories: Mapping[str, bytes | None]) -> Vectors:
    keys = {text: digest(embedder.name, text) for text, vector in memories.items() if not vector}
    made = {text: vector for text, key in keys.items() if (vector := _cached.get(key))}
    if new := [text for text in keys if text not in made]:
        made.update(zip(new, map(pack, embedder.embed(new)), strict=True))
        if len(_cached) > MOST_CACHED:
            _cached.clear()
        _cached.update((keys[text], made[text]) for text in new)
    return np.array([unpack(vector or made[text]) for text, vector in memories.items()])
