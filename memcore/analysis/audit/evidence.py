"""Finds the statements that are relevant to a claim."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from memcore.analysis.audit.claims import Claim
from memcore.analysis.audit.dialogue import Statement, statements
from memcore.analysis.audit.judge import Judge, can_read, nearest
from memcore.language import identify
from memcore.model.conversation import Message

WHOLE_DIALOGUE = range(sys.maxsize)
BY_WORDS, BY_MEANING = 3, 2
"""The most statements to pick by shared words, and by similarity of meaning."""
SIMILARITY_MARGIN = 0.15
FOREIGN_SHARE, SAMPLE_SENTENCES = 0.2, 100
"""If this share of a dialogue is unreadable, finding no evidence proves nothing. The language is told from a sample."""
ECHO_SHARE = 0.5
"""The share of a claim that an echo must have. Words that no person used count twice."""
Scores = NDArray[np.float32]


@dataclass(frozen=True)
class Evidence:
    statements: list[Statement]
    """The matching statements, best first."""
    similarity: float
    """The cosine between the claim and the nearest statement."""
    others_lead: float
    """How much better someone else's message matches than any by a person whom the claim names."""
    unsaid: frozenset[str]
    """The claim's terms that no person used."""
    echo: Statement | None
    """A sentence by an assistant, a system prompt or a tool that the `unsaid` terms may have come from."""


class Corpus:
    """The statements that claims are checked against, in the order of their steps."""

    def __init__(self, statements: Sequence[Statement], judge: Judge, *, is_english: bool = True) -> None:
        """`is_english` must be False if any claim to be checked is in another language."""
        self.judge = judge
        self.everything = list(statements)
        self.statements = [statement for statement in statements if statement.by_person]
        self.people = list(dict.fromkeys(filter(None, (statement.speaker for statement in self.statements))))
        self.is_english = is_english and all(statement.is_english for statement in self.statements)
        self.steps = np.array([statement.step for statement in self.statements], dtype=int)
        self.place = {statement: place for place, statement in enumerate(self.everything)}
        self._echoes = [statement for statement in statements if not statement.by_person]
        self._rows, self._echo_rows = (_postings(s.terms for s in some) for some in (self.statements, self._echoes))
        self._message_starts = np.flatnonzero(np.diff(self.steps, prepend=-1))
        """The row at which each message begins."""
        self._names, self._speakers = np.unique([s.speaker for s in self.statements], return_inverse=True)
        self.vectors = self.embed([statement.text for statement in self.statements])

    @classmethod
    def of(cls, messages: Iterable[tuple[int, Message]], memories: Iterable[str], judge: Judge) -> "Corpus":
        """Builds the corpus for checking `memories`, from messages with their steps."""
        return cls(statements(messages), judge, is_english=all(identify.is_english(text) for text in memories))

    def obstacle(self, memory: str) -> str | None:
        """Why the memory cannot be judged against this dialogue, if it cannot."""
        if not can_read(memory):
            return "It is in a language that the judge does not know."
        return "Its evidence may be in a language that the judge does not know." if self._is_unreadable else None

    @cached_property
    def _is_unreadable(self) -> bool:
        foreign = [statement.said for statement in self.statements if not statement.is_english]
        sample = " ".join(foreign[:SAMPLE_SENTENCES])
        return len(foreign) > FOREIGN_SHARE * len(self.statements) and not can_read(sample)

    def at(self, steps: range) -> NDArray[np.bool_]:
        return (steps.start <= self.steps) & (self.steps < steps.stop)

    def embed(self, texts: Sequence[str]) -> Scores:
        return self.judge.embed(texts, self.is_english)

    def similarities(self, texts: Sequence[str]) -> Iterator[Scores]:
        return self.judge.rows(self.embed(texts), self.vectors)

    def said_by(self, people: Sequence[str]) -> NDArray[np.bool_]:
        return np.isin(self._names, people)[self._speakers]

    def shares(self, claim: Claim) -> Scores:
        """For each statement, the share of the claim's words that it has."""
        weights, has = self._words_of(claim)
        return weights @ has

    def find(self, claim: Claim, cosines: Scores, steps: range) -> Evidence:
        """Finds the evidence for a claim among the statements made at `steps`."""
        within = self.at(steps)
        weights, has = self._words_of(claim)
        has &= within
        unsaid = frozenset(term for term, row in zip(claim.weights, has, strict=True) if not row.any())
        echo = self._echo(claim, unsaid, steps)
        if not within.any():
            return Evidence([], 0, 0, unsaid, echo)

        near, is_named = np.where(within, cosines, -np.inf), self.said_by(claim.named)
        tie_break = near / 4 + is_named / 20  # two people may say the same
        rows: list[int] = []
        left = weights
        for _ in range(BY_WORDS):
            row = int(np.argmax(left @ has + tie_break))
            if rows and not left @ has[:, row]:
                break
            rows.append(row)
            left = left * ~has[:, row]
        return Evidence(
            statements=[
                self.statements[row]
                for row in dict.fromkeys([*rows, *nearest(near, BY_MEANING, near.max() - SIMILARITY_MARGIN)])
            ],
            similarity=float(near.max()),
            others_lead=self._others_lead(is_named, weights, has) if claim.named else 0,
            unsaid=unsaid,
            echo=echo,
        )

    def _words_of(self, claim: Claim) -> tuple[Scores, NDArray[np.bool_]]:
        """The weights of the claim's terms, which add up to 1, and which statements have each term."""
        weights = np.array(list(claim.weights.values()), dtype=np.float32)
        has = np.zeros((len(weights), len(self.statements)), dtype=np.bool_)
        for i, term in enumerate(claim.weights):
            has[i, self._rows.get(term, [])] = True
        return weights / (weights.sum() or 1), has

    def _others_lead(self, is_named: NDArray[np.bool_], weights: Scores, has: NDArray[np.bool_]) -> float:
        theirs = is_named[self._message_starts]
        if theirs.all() or not len(weights):
            return 0
        in_message = np.logical_or.reduceat(has, self._message_starts, axis=1)
        by_rarity = weights / np.sqrt(np.maximum(in_message.sum(axis=1), 1))  # a word that everyone uses tells little
        match = by_rarity @ in_message / by_rarity.sum()
        return max(0, float(match[~theirs].max() - match[theirs].max(initial=0)))

    def _echo(self, claim: Claim, unsaid: frozenset[str], steps: range) -> Statement | None:
        def match(echo: Statement) -> float:
            return sum(weight * (1 + (term in unsaid)) for term, weight in claim.weights.items() if term in echo.terms)

        rows = sorted({row for term in unsaid for row in self._echo_rows.get(term, ())})
        best = max((self._echoes[row] for row in rows if self._echoes[row].step in steps), key=match, default=None)
        return best if best and match(best) >= ECHO_SHARE * sum(claim.weights.values()) else None


def _postings(keys_by_row: Iterable[Iterable[str]]) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, keys in enumerate(keys_by_row):
        for key in keys:
            rows[key].append(row)
    return rows
