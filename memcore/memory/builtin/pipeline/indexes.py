"""The three indexes. Each grows one row at a time, and searches only the rows that a mask allows."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import faiss
import numpy as np
from numpy.typing import NDArray

from memcore.memory.builtin.pipeline.protocols import Vectors
from memcore.model.units import Fact

Mask = NDArray[np.bool_]
Ranking = list[tuple[int, float]]
"""Rows and their scores, best first."""


def top(scores: dict[int, float], count: int) -> Ranking:
    """Ties go to the earlier row, so that a ranking is the same every time."""
    return sorted(scores.items(), key=lambda item: (-item[1], item[0]))[:count]


class DenseIndex:
    """Exact cosine search with FAISS."""

    def __init__(self) -> None:
        self._index: faiss.IndexFlatIP | None = None

    def add(self, vector: Vectors) -> None:
        if self._index is None:
            self._index = faiss.IndexFlatIP(len(vector))
        self._index.add(vector[None])

    def search(self, query: Vectors, count: int, allowed: Mask) -> Ranking:
        if self._index is None:
            return []
        bits = np.packbits(allowed, bitorder="little")
        only = faiss.SearchParameters(sel=faiss.IDSelectorBitmap(bits))
        scores, rows = self._index.search(query[None], count, params=only)
        return top({int(row): float(score) for row, score in zip(rows[0], scores[0], strict=True) if row >= 0}, count)

    def vector(self, row: int) -> Vectors:
        assert self._index is not None
        return np.asarray(self._index.reconstruct(row))

    def similarities(self, query: Vectors, rows: Sequence[int]) -> list[float]:
        if self._index is None or not rows:
            return []
        return [float(score) for score in self._index.reconstruct_batch(rows) @ query]


class SparseIndex:
    """Okapi BM25. It is written here because the libraries rebuild their index for each new document."""

    SATURATION = 1.2
    LENGTH_WEIGHT = 0.5

    def __init__(self) -> None:
        self._postings: dict[str, dict[int, int]] = defaultdict(dict)
        self._lengths: list[int] = []

    def add(self, terms: Sequence[str]) -> None:
        for term, count in Counter(terms).items():
            self._postings[term][len(self._lengths)] = count
        self._lengths.append(len(terms))

    def search(self, terms: Iterable[str], count: int, allowed: Mask) -> Ranking:
        scores: dict[int, float] = defaultdict(float)
        size, total = len(self._lengths), sum(self._lengths)
        for term in dict.fromkeys(terms):
            postings = self._postings.get(term, {})
            rarity = math.log(1 + (size - len(postings) + 0.5) / (len(postings) + 0.5))
            for row, uses in postings.items():
                if allowed[row]:
                    length = 1 - self.LENGTH_WEIGHT + self.LENGTH_WEIGHT * self._lengths[row] * size / total
                    scores[row] += rarity * uses * (self.SATURATION + 1) / (uses + self.SATURATION * length)
        return top(scores, count)


class SymbolicIndex:
    """Exact look-up by person, entity, place and attribute, whatever their case."""

    def __init__(self) -> None:
        self._rows: dict[str, list[int]] = defaultdict(list)
        self._size = 0
        self.people: dict[str, None] = {}
        """Everyone that a fact is about, in order of appearance."""
        self.speakers: set[str] = set()

    def add(self, fact: Fact) -> None:
        symbols = (*fact.people, *fact.entities, *fact.places, fact.attribute)
        for symbol in {symbol.casefold() for symbol in symbols if symbol}:
            self._rows[symbol].append(self._size)
        self.people.update(dict.fromkeys(fact.people))
        self.speakers.add(fact.speaker)
        self._size += 1

    def __contains__(self, symbol: str) -> bool:
        return symbol.casefold() in self._rows

    def rows(self, symbol: str, allowed: Mask) -> list[int]:
        return [row for row in self._rows.get(symbol.casefold(), ()) if allowed[row]]
