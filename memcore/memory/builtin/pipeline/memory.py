"""Memory as it stands at one step: the versions so far, and the three indexes over them."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from memcore.memory.builtin.pipeline.identities import Identities
from memcore.memory.builtin.pipeline.indexes import DenseIndex, Mask, Ranking, SparseIndex, SymbolicIndex, top
from memcore.memory.builtin.pipeline.protocols import Scored, Terms, Vectors
from memcore.model.answers import Index, Search
from memcore.model.importance import Importance
from memcore.model.units import Ending, Fact, Unit, Version

STORED_FLOAT = np.dtype("<f2")


def pack(vector: Vectors) -> bytes:
    return vector.astype(STORED_FLOAT).tobytes()


def unpack(embedding: bytes) -> Vectors:
    return np.frombuffer(embedding, STORED_FLOAT).astype(np.float32)


class Memory:
    """Memory is built only from what the trace stores, so it can be rebuilt at any step with no model call."""

    def __init__(
        self, terms: Terms, stored: Iterable[tuple[Unit, bytes]] = (), importance: Importance | None = None
    ) -> None:
        self.importance = importance or Importance()
        self._terms = terms
        self._units: list[Unit] = []
        self._row_of: dict[str, int] = {}
        self._row_with: dict[str, int] = {}
        """For each text, the row of the newest version that has it."""
        self._versions_of: Counter[str] = Counter()
        self._live = bytearray()
        self._history = bytearray()
        self._dense = DenseIndex()
        self._sparse = SparseIndex()
        self.symbols = SymbolicIndex()
        self.identities = Identities()
        for unit, embedding in stored:
            self.add(unit.version, embedding)
            if unit.ending:
                self.end(unit.ending)

    def draft_version(self, fact: Fact, step: int, unit: str | None = None, parents: tuple[str, ...] = ()) -> Version:
        """The next version of `unit`, or the first of a new one."""
        unit = unit or f"u{len(self._versions_of) + 1}"
        return Version(unit=unit, number=self._versions_of[unit] + 1, step=step, fact=fact, parents=parents)

    def add(self, version: Version, embedding: bytes) -> None:
        self._row_of[version.id] = self._row_with[version.fact.text] = len(self._units)
        self._units.append(Unit(version=version))
        self._versions_of[version.unit] += 1
        self._live.append(True)
        self._history.append(False)
        self._dense.add(unpack(embedding))
        self._sparse.add(self._terms(f"{version.fact.text} {version.fact.prompt or ''}"))
        self.symbols.add(version.fact)
        self.identities.learn(version.fact)

    def end(self, ending: Ending) -> None:
        row = self._row_of[ending.version]
        self._units[row] = Unit(version=self._units[row].version, ending=ending)
        self._live[row] = False
        self._history[row] = self._units[row].is_history

    def get(self, id: str) -> Unit | None:
        """Looks up a version by its id. Given a unit's id, returns that unit's newest version."""
        version = f"{id}.{self._versions_of[id]}" if id in self._versions_of else id
        return self._units[self._row_of[version]] if version in self._row_of else None

    def text_of(self, version: str) -> str:
        return self._units[self._row_of[version]].text

    def is_live(self, version: str) -> bool:
        return bool(self._live[self._row_of[version]])

    def live(self) -> list[Unit]:
        return list(compress(self._units, self._live))

    def count(self, history: bool) -> int:
        return int(self._mask(history).sum())

    def live_before(self, step: int) -> list[Unit]:
        return [unit for unit in self._units if unit.is_live_at(step - 1)]

    def nearest_of(self, units: Sequence[Unit], vector: Vectors, count: int) -> list[Unit]:
        return [units[row] for row, _ in top(dict(enumerate(self.similarities(vector, units))), count)]

    def embedding_of(self, text: str) -> bytes | None:
        return pack(self._dense.vector(self._row_with[text])) if text in self._row_with else None

    def like(self, unit: Unit, count: int) -> list[Scored]:
        """The nearest other live units."""
        row, live = self._row_of[unit.id], self._mask(history=False)
        live[row] = False
        return self._scored(self._dense.search(self._dense.vector(row), count, live))

    def newest_with(self, text: str) -> Unit | None:
        """The newest unit with this text, preferring a live one."""
        return self.live_with(text) or (self._units[self._row_with[text]] if text in self._row_with else None)

    def live_with(self, text: str) -> Unit | None:
        return next((unit for unit in reversed(self._units) if unit.text == text and not unit.ending), None)

    def neighbours(self, fact: Fact, vector: Vectors, count: int) -> list[Scored]:
        """The nearest live units, and any that give a value for the same attribute, however they are worded."""
        live = self._mask(history=False)
        found = dict(self._dense.search(vector, count, live))
        rivals = self.symbols.rows(fact.attribute, live) if fact.attribute else []
        found |= zip(rivals, self._dense.similarities(vector, rivals), strict=True)
        return self._scored(top(found, len(found)))

    def search(self, search: Search, vector: Vectors, depth: int, history: bool) -> dict[Index, list[Scored]]:
        allowed = self._mask(history)
        return {
            "dense": self._scored(self._dense.search(vector, depth, allowed)),
            "sparse": self._scored(self._sparse.search(self._terms(" ".join(search.keywords)), depth, allowed)),
            "symbolic": self._scored(self._by_symbols(search, vector, depth, allowed)),
        }

    def similarities(self, vector: Vectors, units: Sequence[Unit]) -> list[float]:
        return self._dense.similarities(vector, [self._row_of[unit.id] for unit in units])

    def said_near(self, anchors: Sequence[Unit], steps: int, history: bool) -> list[Unit]:
        """The units made within `steps` of any of `anchors`."""
        allowed = self._mask(history)
        rows = {
            row
            for made in (anchor.version.step for anchor in anchors)
            for row in range(self._first_row_from(made - steps), self._first_row_from(made + steps + 1))
        }
        return [self._units[row] for row in sorted(rows) if allowed[row]]

    def _first_row_from(self, step: int) -> int:
        return bisect_left(self._units, step, key=lambda unit: unit.version.step)

    def _by_symbols(self, search: Search, vector: Vectors, depth: int, allowed: Mask) -> Ranking:
        """One point for each name that matches and one for the time. Similarity settles the many ties."""
        points = Counter(row for name in (*search.people, *search.entities) for row in self.symbols.rows(name, allowed))
        if period := search.period:
            points.update(row for row in np.flatnonzero(allowed).tolist() if self._units[row].concerns(period))
        rows = list(points)
        similarities = self._dense.similarities(vector, rows)
        return top({row: points[row] + near / 2 for row, near in zip(rows, similarities, strict=True)}, depth)

    def _mask(self, history: bool) -> Mask:
        live = np.array(self._live, dtype=np.bool_)
        return live | np.array(self._history, dtype=np.bool_) if history else live

    def _scored(self, ranking: Ranking) -> list[Scored]:
        return [Scored(self._units[row], score) for row, score in ranking]
