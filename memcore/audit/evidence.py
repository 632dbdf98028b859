"""Finding the statements that bear on a claim."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memcore.audit.claims import Claim
from memcore.audit.dialogue import Statement
from memcore.audit.judge import Judge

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
        self._rows, self._echo_rows = _postings(self.statements), _postings(self._echoes)
        self._steps = np.array([statement.step for statement in self.statements], dtype=int)
        self._speakers = np.array([statement.speaker for statement in self.statements])
        self._vectors = judge.embed([statement.text for statement in self.statements])

    def similarities(self, text: str) -> Scores:
        return self._vectors @ self.judge.embed([text])[0] if self.statements else np.zeros(0, np.float32)

    def find(self, claim: Claim, until: int) -> Evidence:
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

        near = self.similarities(claim.searched)[:size]
        tie_break = near / 4 + np.isin(self._speakers[:size], claim.named) / 20  # two people may say the same
        rows, left = [], weights
        for _ in range(BY_WORDS):
            rows.append(row := int(np.argmax(left @ has + tie_break)))
            left = (left * ~has[:, row] + weights / 100).astype(np.float32)
        return Evidence(
            statements=[self.statements[row] for row in dict.fromkeys([*rows, int(near.argmax())])],
            coverage=float(weights @ has[:, rows[0]]) if len(weights) else 1,
            similarity=float(near.max()),
            others_lead=self._others_lead(claim.named, weights, has),
            unsaid=unsaid,
            echoed=echoed,
            echo=echo,
        )

    def _others_lead(self, named: Collection[str], weights: Scores, has: NDArray[np.bool_]) -> float:
        size = has.shape[1]
        firsts = np.flatnonzero(np.diff(self._steps[:size], prepend=-1))
        theirs = np.isin(self._speakers[firsts], list(named))
        if not named or theirs.all() or not len(weights):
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


def _postings(statements: Sequence[Statement]) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, statement in enumerate(statements):
        for term in statement.terms:
            rows[term].append(row)
    return rows
