"""Does a dialogue support a memory? It uses nothing but the dialogue and the memory's text."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from memcore.analysis.audit import claims, exact
from memcore.analysis.audit.claims import Claim
from memcore.analysis.audit.dialogue import Statement
from memcore.analysis.audit.evidence import Corpus, Evidence
from memcore.analysis.audit.judge import Reading, logit
from memcore.engines.local import words
from memcore.model.findings import FLAG_AT, Kind, Words
from memcore.model.record import Record
from memcore.model.units import Span

WHOLE_DIALOGUE = sys.maxsize
FOREIGN_SHARE = 0.2
"""With this much of a dialogue unreadable, finding no evidence proves nothing."""
CLEAR_LEAD = 0.1


class Support(Record):
    verdict: Literal["supported", "flagged", "unchecked"]
    risk: float
    kind: Kind | None = None
    reason: str
    words: Words = ()
    evidence: tuple[Span, ...] = ()
    partly: bool = False
    """Whether some of a flagged memory's claims do hold."""


class Signals(NamedTuple):
    """What speaks against a claim. The risk is the logistic function of their weighted sum."""

    bias: float
    not_entailed: float
    contradicted: float
    uncovered: float
    distant: float
    others_lead: float
    wrong_date: float
    wrong_number: float
    wrong_doer: float
    wished: float


# Rounded from a logistic fit to the three sets of docs/checker.md. Those have too few exact faults to fit the
# last four, which are set so that each can outweigh a model that is only fairly sure.
WEIGHTS = Signals(
    bias=-0.45,
    not_entailed=0.13,
    contradicted=0.27,
    uncovered=1.0,
    distant=2.1,
    others_lead=4.5,
    wrong_date=4.0,
    wrong_number=2.5,
    wrong_doer=1.5,
    wished=2.0,
)


def check(corpus: Corpus, memories: Sequence[str], until: Sequence[int] | None = None) -> list[Support]:
    """Each memory is as good as its worst claim. `until` gives, for each, the last step that it may rest on."""
    split = [claims.split(memory, corpus.people) if words.is_english(memory) else [] for memory in memories]
    cosines = corpus.similarities([claim.searched for parts in split for claim in parts])
    found = [
        [_Case(claim, corpus.find(claim, next(cosines), last)) for claim in parts]
        for parts, last in zip(split, until or [WHOLE_DIALOGUE] * len(memories), strict=True)
    ]
    pairs = {case: case.pair for cases in found for case in cases if case.needs_reading}
    readings = dict(zip(pairs, corpus.judge.read(list(pairs.values())), strict=True))
    foreign = sum(not statement.is_english for statement in corpus.statements) > FOREIGN_SHARE * len(corpus.statements)
    return [_worst([case.verdict(readings.get(case)) for case in cases], foreign) for cases in found]


def _worst(verdicts: Sequence[Support], foreign: bool) -> Support:
    worst = max(verdicts, key=lambda verdict: verdict.risk, default=None)
    if worst is None:
        return Support(
            verdict="unchecked", risk=FLAG_AT, reason="It has no words in English, which is all that the checker reads."
        )
    if foreign and worst.kind in ("fabricated", "assistant_only", "contradicted"):
        return Support(
            verdict="unchecked", risk=FLAG_AT, reason="Its evidence may be in the part that is not in English."
        )
    if worst.verdict == "flagged":
        return worst.model_copy(update={"partly": any(verdict.verdict == "supported" for verdict in verdicts)})
    evidence = tuple(dict.fromkeys(span for verdict in verdicts for span in verdict.evidence))
    return worst.model_copy(update={"evidence": evidence})


@dataclass(eq=False)
class _Case:
    claim: Claim
    evidence: Evidence

    @property
    def pair(self) -> tuple[str, str]:
        return self.evidence.premise(with_speakers=len(self.claim.people) > 1), self.claim.text

    @cached_property
    def verbatim(self) -> Statement | None:
        """A statement that has the claim word for word, so that no model need read it."""
        claimed = words.split(self.claim.clause.text)
        told = (statement for statement in self.evidence.statements if not statement.asks)
        return next((s for s in told if claimed in map(words.split, (s.text, *s.clauses))), None)

    @property
    def needs_reading(self) -> bool:
        return bool(self.evidence.statements) and not self.verbatim

    def signals(self, reading: Reading) -> Signals:
        claim, evidence = self.claim, self.evidence
        return Signals(
            bias=1,
            not_entailed=-logit(reading.entailment),
            contradicted=logit(reading.contradiction),
            uncovered=1 - evidence.coverage,
            distant=1 - evidence.similarity,
            others_lead=math.sqrt(evidence.others_lead),
            wrong_date=bool(exact.wrong_dates(claim, evidence)),
            wrong_number=bool(exact.wrong_numbers(claim, evidence)),
            wrong_doer=bool(exact.wrong_doer(claim, evidence)),
            wished=bool(exact.wished(claim, evidence)),
        )

    def verdict(self, reading: Reading | None) -> Support:
        statements = self.evidence.statements
        if self.verbatim:
            return Support(verdict="supported", risk=0, reason="It was said so.", evidence=self.verbatim.spans)
        risk = _risk(self.signals(reading)) if reading else 1
        spans = [
            span for s in statements if s is statements[0] or s.terms & self.claim.weights.keys() for span in s.spans
        ]
        if risk < FLAG_AT:
            return Support(verdict="supported", risk=risk, reason="The dialogue bears it out.", evidence=tuple(spans))
        kind, offending, reason = (reading and self._exact_fault()) or self._general_fault(reading)
        if kind == "assistant_only" and self.evidence.echo:
            spans = [*self.evidence.echo.spans, *spans[:1]]
        placed = self.claim.placed(offending)
        return Support(verdict="flagged", risk=risk, kind=kind, reason=reason, words=placed, evidence=tuple(spans))

    def _exact_fault(self) -> tuple[Kind, Words, str] | None:
        claim, evidence = self.claim, self.evidence
        best = evidence.statements[0]
        if evidence.coverage < 0.3 or self._is_an_echo():
            return None
        if found := exact.wrong_doer(claim, evidence):
            return "wrong_person", found, "The dialogue says this of someone else."
        if evidence.others_lead > CLEAR_LEAD and best.speaker not in claim.named:
            name = words.locate(claim.clause.text, words.term_set(claim.named[0]))
            return "wrong_person", name, f"It was {best.speaker} who said this, not {claim.named[0]}."
        if found := exact.wrong_dates(claim, evidence):
            given = best.periods[0].label if best.periods else "no such date"
            return "wrong_date", found, f"The dialogue gives {given}."
        if found := exact.wrong_numbers(claim, evidence):
            return "wrong_number", found, "The dialogue does not give this number."
        if found := exact.wished(claim, evidence):
            return "wish_as_fact", found, "The dialogue has this only as a wish, a plan or a condition."
        return None

    def _general_fault(self, reading: Reading | None) -> tuple[Kind, Words, str]:
        evidence, text = self.evidence, self.claim.clause.text
        if evidence.echo and self._is_an_echo():
            reason = f"These words come from {evidence.echo.speaker}, and no person confirmed them."
            return "assistant_only", words.locate(text, evidence.echoed), reason
        missing = self.claim.weights.keys() - {term for s in evidence.statements for term in s.terms}
        if reading and reading.contradiction > 0.5 and evidence.coverage >= 0.5:
            return "contradicted", words.locate(text, missing), "The dialogue says otherwise."
        return "fabricated", words.locate(text, evidence.unsaid or missing), "Nothing that was said bears this out."

    def _is_an_echo(self) -> bool:
        """Whether one sentence by the assistant has most of what no person said, and matches better than theirs."""
        echo, unsaid = self.evidence.echo, self.evidence.unsaid
        if echo is None:
            return False
        return (
            self._share(echo.terms & unsaid) > self._share(unsaid) / 2
            and self._share(echo.terms) > self.evidence.coverage
        )

    def _share(self, terms: frozenset[str]) -> float:
        weights = self.claim.weights
        return sum(weight for term, weight in weights.items() if term in terms) / (sum(weights.values()) or 1)


def _risk(signals: Signals) -> float:
    return round(1 / (1 + math.exp(-sum(map(math.prod, zip(WEIGHTS, signals, strict=True))))), 3)
