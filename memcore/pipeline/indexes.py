"""The three indexes. Each grows one row at a time, and searches only the rows that a mask allows."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import faiss
import numpy as np
from numpy.typing import NDArray

from memcore.model.answers import Plan
from memcore.model.units import Fact
from memcore.pipeline.protocols import Vectors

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
        self._names_of: dict[str, set[str]] = defaultdict(set)
        """For a role, such as "Noor's sister", the names that it has been given."""
        self.people: dict[str, None] = {}
        """Everyone that a fact is about, in order of appearance."""

    def add(self, fact: Fact) -> None:
        symbols = (*fact.people, *fact.entities, *fact.places, fact.attribute)
        for symbol in {symbol.casefold() for symbol in symbols if symbol}:
            self._rows[symbol].append(self._size)
        self.people.update(dict.fromkeys(fact.people))
        for role, name in fact.aliases:
            self._names_of[role].add(name)
        self._size += 1

    def identify(self, fact: Fact) -> Fact:
        """The fact, filed under the name of anyone whom it calls by their role."""
        attribute, people = fact.attribute, fact.people
        for role, name in (dict(self._aliases()) | dict(fact.aliases)).items():
            if role in fact.text:
                people = tuple(dict.fromkeys((*people, name)))
                for subject in (f"{role} {name}:", f"{role}:"):
                    attribute = attribute and attribute.replace(subject.lower(), f"{name.lower()}:")
        return fact.model_copy(update={"attribute": attribute, "people": people})

    def widen(self, plan: Plan) -> Plan:
        """The plan, also looking for the names of those whom the question calls by their role."""
        search = plan.search
        query = search.query.replace("’", "'").casefold()
        names = tuple(
            name for role, name in self._aliases() if role.casefold() in query and name.casefold() not in query
        )
        wider = search.model_copy(update={"keywords": search.keywords + names, "entities": search.entities + names})
        return plan.model_copy(update={"search": wider})

    def _aliases(self) -> list[tuple[str, str]]:
        """Not for a role that two people have."""
        return [(role, min(names)) for role, names in self._names_of.items() if len(names) == 1]

    def __contains__(self, symbol: str) -> bool:
        return symbol.casefold() in self._rows

    def rows(self, symbol: str, allowed: Mask) -> list[int]:
        return [row for row in self._rows.get(symbol.casefold(), ()) if allowed[row]]
