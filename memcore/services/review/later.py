"""The later messages that a reviewer reads, to see whether a memory is out of date.

Every memory gets as many, in the order in which they were said, so they do not give away the checker's verdict.
No model runs, since the desk must keep up with a reviewer's keys.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, zip_longest

import numpy as np

from memcore.analysis.review.cases import OF_VERSIONS
from memcore.analysis.review.checker import Checker
from memcore.language import words
from memcore.language.english import vocabulary
from memcore.model.conversation import Message
from memcore.model.labels import Item
from memcore.store import evidence
from memcore.store.reading import Trace

SHOWN = 4
STEM_LETTERS = 4


def later_messages(trace: Trace, items: Sequence[Item], checker: Checker) -> dict[str, list[Message]]:
    """For each memory or update, by its address."""
    if not (items := [item for item in items if item.kind in OF_VERSIONS]):
        return {}
    dialogue = _LaterDialogue(trace, min(item.step for item in items))
    chosen = {item.address: dialogue.nearest(item, checker) for item in items}
    said = trace.messages(set(chain.from_iterable(chosen.values())))
    return {address: [said[id][1] for id in ids] for address, ids in chosen.items()}


class _LaterDialogue:
    def __init__(self, trace: Trace, step: int) -> None:
        said, versions = evidence.said_after(trace, step), evidence.embedded_from(trace, step)
        self._steps = {id: step for step, id, _, _ in said}
        self._names = _stems(" ".join(sorted({speaker for _, _, speaker, _ in said})))
        self._saying: dict[str, list[str]] = defaultdict(list)
        for _, id, _, text in said:
            for stem in _stems(text):
                self._saying[stem].append(id)
        self._rows = {id: row for row, (id, _, _) in enumerate(versions)}
        self._sources = [source or "" for _, source, _ in versions]
        self._vectors = np.array([np.frombuffer(vector, "<f2") for _, _, vector in versions], np.float32)

    def nearest(self, item: Item, checker: Checker) -> list[str]:
        """The words that the checker relied on take their place among the rest, unmarked."""
        cited = (span.message for finding in checker.findings(item) for span in finding.evidence)
        alike = zip_longest(self._by_meaning(item), self._by_words(item), fillvalue="")
        ids = self._first_after(item, chain(cited, chain.from_iterable(alike), self._steps))
        return sorted(ids, key=self._steps.__getitem__)

    def _by_meaning(self, item: Item) -> list[str]:
        """The sources of the most similar later memories: "I moved" shares no word with "lives in Hull"."""
        if item.ref not in self._rows:
            return []
        order = np.argsort(-(self._vectors @ self._vectors[self._rows[item.ref]]), kind="stable")
        return self._first_after(item, (self._sources[row] for row in order))

    def _by_words(self, item: Item) -> list[str]:
        """This finds the messages that no memory was made from. A rare word counts for more."""
        scores: dict[str, float] = defaultdict(float)
        for stem in sorted(_stems(item.text) - self._names):
            for id in (saying := self._saying.get(stem, [])):
                scores[id] += math.log(1 + len(self._steps) / len(saying))
        return self._first_after(item, sorted(scores, key=scores.__getitem__, reverse=True))

    def _first_after(self, item: Item, ids: Iterable[str]) -> list[str]:
        found: list[str] = []
        for id in ids:
            if self._steps.get(id, 0) > item.step and id not in found:
                found.append(id)
            if len(found) == SHOWN:
                break
        return found


@lru_cache(maxsize=20_000)
def _stems(text: str) -> frozenset[str]:
    """Cruder than `words.terms`, whose dictionary takes seconds to load."""
    return frozenset(word[:STEM_LETTERS] for word in words.split(text) if word not in vocabulary.STOP_WORDS)
