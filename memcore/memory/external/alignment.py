"""Infers the sentences that a memory came from, for a system that does not record its sources."""

import math
from collections import defaultdict

from memcore.language import clauses, words
from memcore.model.conversation import Message
from memcore.model.units import Span

MOST_SENTENCES = 3
FIRST_MARGIN, FURTHER_MARGIN = 2.5, 5.0
"""How much rarer than chance (as a log) the words shared with a memory must be, for its first source and for each
further one. A share of the memory's words is not enough, since some systems write far more than was said."""
FIRST_SHARE, FURTHER_SHARE = 0.25, 0.15
"""For a short memory, matching these shares of its words is also enough."""
ASSUMED_SENTENCES = 200
"""Added to the number of sentences so far. Otherwise no word would be rare early in a conversation."""
EARLIER_BATCH_FACTOR = 2
"""How many times better an earlier sentence must match than any in the batch that the memory was made from."""
ASSISTANT_WEIGHT = 0.8
"""An assistant often repeats what it was told, so its words are the source only if they match clearly better."""
MOST_PER_WORD = 100
"""Each word puts forward only its latest sentences, or a memory would cost more the longer its run."""


class Aligner:
    def __init__(self) -> None:
        self._sentences: list[tuple[Span, float]] = []
        self._terms: list[frozenset[str]] = []
        self._rows: dict[str, list[int]] = defaultdict(list)
        self._names: set[str] = set()
        self._first_recent = 0

    def add(self, message: Message) -> None:
        self._names.update(words.terms(f"{message.speaker} user"))
        for sentence in clauses.sentences(message.text):
            self._terms.append(terms := words.term_set(sentence.text))
            for term in terms:
                self._rows[term].append(len(self._sentences))
            span = Span(message=message.id, start=sentence.start, end=sentence.end)
            self._sentences.append((span, 1 if message.role == "user" else ASSISTANT_WEIGHT))

    def start_batch(self) -> None:
        """The next memories are made from the messages added after this call, so those messages are preferred."""
        self._first_recent = len(self._sentences)

    def sources(self, memory: str) -> tuple[Span, ...]:
        """Returns the memory's likely sources, or none if no sentence matches better than chance."""
        total = len(self._sentences) + ASSUMED_SENTENCES
        terms = sorted(words.term_set(memory) - self._names)
        rarity = {term: math.log(total / (len(self._rows.get(term, ())) or 1)) for term in terms}
        (recent, recent_score), (anywhere, score) = self._cover(rarity, self._first_recent), self._cover(rarity, 0)
        rows = recent if recent and EARLIER_BATCH_FACTOR * recent_score >= score else anywhere
        return tuple(self._sentences[row][0] for row in sorted(rows))

    def _cover(self, rarity: dict[str, float], first: int) -> tuple[list[int], float]:
        """Greedily picks sentences, from row `first` on, to cover the words. Returns their rows and the best score."""
        chance, whole = math.log(len(self._sentences) - first or 1), sum(rarity.values())
        enough = min(chance + FIRST_MARGIN, FIRST_SHARE * whole)
        worth_adding = min(chance + FURTHER_MARGIN, FURTHER_SHARE * whole)
        chosen: dict[int, float] = {}
        while len(chosen) < MOST_SENTENCES:
            scores = self._scores(rarity, first)
            best = max(scores, key=lambda row: (scores[row], -row), default=None)
            if best is None or scores[best] < (worth_adding if chosen else enough):
                break
            chosen[best] = scores[best]
            rarity = {term: weight for term, weight in rarity.items() if term not in self._terms[best]}
        return list(chosen), max(chosen.values(), default=0)

    def _scores(self, rarity: dict[str, float], first: int) -> dict[int, float]:
        rows = {row for term in rarity for row in self._rows.get(term, [])[-MOST_PER_WORD:] if row >= first}
        return {
            row: self._sentences[row][1] * math.fsum(map(rarity.__getitem__, self._terms[row].intersection(rarity)))
            for row in rows
        }
