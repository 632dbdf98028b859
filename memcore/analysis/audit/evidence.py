"""Finding the statements that bear on a claim."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from memcore.analysis.audit.claims import Claim
from memcore.analysis.audit.dialogue import Statement
from memcore.analysis.audit.judge import Judge

BY_WORDS = 3
"""How many statements are picked for the claim's words. The nearest in meaning joins them."""
Scores = NDArray[np.float32]


@dataclass(frozen=True)
class Evidence:
    statements: list[Statement]
    """The best first."""
    coverage: float
    """The share of the claim's words that the best one has."""
    similarity: float
    others_lead: float
    """How much better someone else's message matches than any by a person whom the claim names."""
    unsaid: frozenset[str]
    """The claim's terms that no person used."""
    echoed: frozenset[str]
    """Those of them that an assistant, a system prompt or a tool did use."""
    echo: Statement | None
    """Where most of those come from."""

    def premise(self, with_speakers: bool) -> str:
        ordered = sorted(self.statements, key=lambda s: (s.step, s.spans[-1].start if s.spans else 0))
        return " ".join(
            f"{s.speaker}: {s.text}" if with_speakers and s.speaker not in s.text else s.text for s in ordered
        )


class Corpus:
    """Statements, in the order of their steps, that claims are held against."""

    def __init__(self, statements: Sequence[Statement], judge: Judge) -> None:
        self.judge = judge
        self.statements = [statement for statement in statements if statement.by_person]
        self.people = list(dict.fromkeys(filter(None, (statement.speaker for statement in self.statements))))
        self._echoes = [statement for statement in statements if not statement.by_person]
        self._rows, self._echo_rows = (_postings(s.terms for s in some) for some in (self.statements, self._echoes))
        self._steps = np.array([statement.step for statement in self.statements], dtype=int)
        self._firsts = np.flatnonzero(np.diff(self._steps, prepend=-1))
        """The row at which each message begins."""
        self._names, self._speakers = np.unique([s.speaker for s in self.statements], return_inverse=True)
        self._vectors = judge.embed([statement.text for statement in self.statements])

    def similarities(self, texts: Sequence[str]) -> Iterator[Scores]:
        return self.judge.rows(texts, self._vectors)

    def settling(self, attribute: str) -> list[int]:
        return self._settlers.get(attribute, [])

    @cached_property
    def _settlers(self) -> dict[str, list[int]]:
        return _postings(statement.attributes for statement in self.statements)

    def find(self, claim: Claim, cosines: Scores, until: int) -> Evidence:
        """Among what was said up to the step `until`."""
        size = int(np.searchsorted(self._steps, until, side="right"))
        weights = np.array(list(claim.weights.values()), dtype=np.float32)
        weights /= weights.sum() or 1
        has = np.zeros((len(weights), size), dtype=np.bool_)
        for i, term in enumerate(claim.weights):
            has[i, [row for row in self._rows.get(term, ()) if row < size]] = True
        unsaid = frozenset(term for term, row in zip(claim.weights, has, strict=True) if not row.any())
        echo, echoed = self._echo(unsaid, until)
        if not size:
            return Evidence([], 0, 0, 0, unsaid, echoed, echo)

        near, is_named = cosines[:size], np.isin(self._names, claim.named)[self._speakers[:size]]
        tie_break = near / 4 + is_named / 20  # two people may say the same
        rows, left = [], weights
        for _ in range(BY_WORDS):
            rows.append(row := int(np.argmax(left @ has + tie_break)))
            left = (left * ~has[:, row] + weights / 100).astype(np.float32)
        return Evidence(
            statements=[self.statements[row] for row in dict.fromkeys([*rows, int(near.argmax())])],
            coverage=float(weights @ has[:, rows[0]]) if len(weights) else 1,
            similarity=float(near.max()),
            others_lead=self._others_lead(is_named, weights, has) if claim.named else 0,
            unsaid=unsaid,
            echoed=echoed,
            echo=echo,
        )

    def _others_lead(self, is_named: NDArray[np.bool_], weights: Scores, has: NDArray[np.bool_]) -> float:
        firsts = self._firsts[: np.searchsorted(self._firsts, len(is_named))]
        theirs = is_named[firsts]
        if theirs.all() or not len(weights):
            return 0
        in_message = np.logical_or.reduceat(has, firsts, axis=1)
        telling = weights / np.sqrt(np.maximum(in_message.sum(axis=1), 1))  # a word that everyone uses tells little
        match = telling @ in_message / telling.sum()
        return max(0, float(match[~theirs].max() - match[theirs].max(initial=0)))

    def _echo(self, unsaid: frozenset[str], until: int) -> tuple[Statement | None, frozenset[str]]:
        rows = sorted({row for term in unsaid for row in self._echo_rows.get(term, ())})
        echoes = [self._echoes[row] for row in rows if self._echoes[row].step <= until]
        best = max(echoes, key=lambda echo: len(echo.terms & unsaid), default=None)
        return best, frozenset(term for echo in echoes for term in echo.terms & unsaid)


def _postings(keys_by_row: Iterable[Iterable[str]]) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, keys in enumerate(keys_by_row):
        for key in keys:
            rows[key].append(row)
    return rows
