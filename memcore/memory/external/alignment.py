"""The sentences that a memory probably came from, for a system that does not say."""

import math
from bisect import bisect_left
from collections import defaultdict

from memcore.language import clauses, words
from memcore.model.conversation import Message
from memcore.model.units import Span

MOST_SENTENCES = 3
BEYOND_CHANCE, WORTH_ADDING = 2.5, 5.0
"""How much rarer than chance the words that a sentence shares with a memory must be, as a log: for its first source,
and for each further one. A share of its words alone would not do, since some systems write far more than was said."""
ENOUGH_SHARE, WORTH_ADDING_SHARE = 0.25, 0.15
"""For a short memory, these shares of its words do too."""
ASSUMED_SENTENCES = 200
"""Added to those that were heard, or no word would be rare at the start."""
OUTSIDE_ITS_CALL = 2
"""How many times better an earlier sentence must match than any of the memory's own call."""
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
        """Empty if nothing matches better than it would by chance."""
        heard = len(self._sentences) + ASSUMED_SENTENCES
        terms = sorted(words.term_set(memory) - self._names)
        rarity = {term: math.log(heard / (len(self._rows.get(term, ())) or 1)) for term in terms}
        (recent, recent_score), (anywhere, score) = self._cover(rarity, self._first_recent), self._cover(rarity, 0)
        rows = recent if recent and OUTSIDE_ITS_CALL * recent_score >= score else anywhere
        return tuple(self._sentences[row][0] for row in sorted(rows))

    def _cover(self, rarity: dict[str, float], first: int) -> tuple[list[int], float]:
        """Sentences from the row `first` on, each for words that those before it lack, and the score of the best."""
        chance, whole = math.log(len(self._sentences) - first or 1), sum(rarity.values())
        enough = min(chance + BEYOND_CHANCE, ENOUGH_SHARE * whole)
        worth_adding = min(chance + WORTH_ADDING, WORTH_ADDING_SHARE * whole)
        chosen: dict[int, float] = {}
        while len(chosen) < MOST_SENTENCES:
            scores: dict[int, float] = defaultdict(float)
            for term, weight in rarity.items():
                rows = self._rows.get(term, [])
                for row in rows[bisect_left(rows, first) :]:
                    scores[row] += weight * self._sentences[row][1]
            best = max(scores, key=lambda row: (scores[row], -row), default=None)
            if best is None or scores[best] < (worth_adding if chosen else enough):
                break
            chosen[best] = scores[best]
            rarity = {term: weight for term, weight in rarity.items() if best not in self._rows.get(term, ())}
        return list(chosen), max(chosen.values(), default=0)
