"""The sentences that a memory probably came from, for a system that does not say."""

import math
from bisect import bisect_left
from collections import defaultdict

from memcore.engines.local import clauses, words
from memcore.model.conversation import Message
from memcore.model.units import Span

MOST_SENTENCES = 3
ENOUGH, WORTH_ADDING = 0.25, 0.15
"""Shares of a memory's words, the rarer counting for more: for its first source, and for each further one."""
NOT_A_PERSON = 0.8
"""An assistant often repeats what it was told, so its words are the source only if they match clearly better."""


class Aligner:
    def __init__(self) -> None:
        self._sentences: list[tuple[Span, float]] = []
        self._rows: dict[str, list[int]] = defaultdict(list)
        self._names: set[str] = set()
        self._first_recent = 0

    def hear(self, message: Message) -> None:
        self._names.update(words.terms(f"{message.speaker} user"))
        for sentence in clauses.sentences(message.text):
            for term in words.term_set(sentence.text):
                self._rows[term].append(len(self._sentences))
            span = Span(message=message.id, start=sentence.start, end=sentence.end)
            self._sentences.append((span, 1 if message.role == "user" else NOT_A_PERSON))

    def start_batch(self) -> None:
        """What is heard from now on is what the next memories were made from, and so is looked at first."""
        self._first_recent = len(self._sentences)

    def sources(self, memory: str) -> tuple[Span, ...]:
        """Empty if nothing matches well. A word that was never said counts as much as a rare one."""
        terms = sorted(words.term_set(memory) - self._names)
        rarity = {term: math.log(1 + len(self._sentences) / (len(self._rows.get(term, ())) or 1)) for term in terms}
        total = sum(rarity.values()) or 1
        weights = {term: value / total for term, value in rarity.items()}
        rows = self._cover(weights, self._first_recent) or self._cover(weights, 0)
        return tuple(self._sentences[row][0] for row in sorted(rows))

    def _cover(self, weights: dict[str, float], first: int) -> list[int]:
        chosen: list[int] = []
        while len(chosen) < MOST_SENTENCES:
            scores: dict[int, float] = defaultdict(float)
            for term, weight in weights.items():
                rows = self._rows.get(term, [])
                for row in rows[bisect_left(rows, first) :]:
                    scores[row] += weight * self._sentences[row][1]
            best = max(scores, key=lambda row: (scores[row], -row), default=None)
            if best is None or scores[best] < (WORTH_ADDING if chosen else ENOUGH):
                break
            chosen.append(best)
            weights = {term: weight for term, weight in weights.items() if best not in self._rows.get(term, ())}
        return chosen
