"""Does a dialogue support a memory? It uses nothing but the dialogue and the memory's text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, cast

from memcore.analysis.audit import claims, exact, junk, passages
from memcore.analysis.audit.claims import Claim
from memcore.analysis.audit.dialogue import Statement
from memcore.analysis.audit.evidence import WHOLE_DIALOGUE, Corpus, Evidence
from memcore.analysis.audit.judge import Odds, Question, batches
from memcore.inference.weights import SOUND, logistic, logit
from memcore.language import secrets, words
from memcore.model.findings import FLAG_AT, Words
from memcore.model.kinds import KINDS, Kind
from memcore.model.record import Record
from memcore.model.units import Span

EVEN_IF_VERBATIM = ("not_asserted", "injected")
"""The faults that a claim can have even though it was said word for word."""
MARKED_BY_MISSING_WORDS = ("fabricated", "contradicted")
"""For these faults, the words that nobody said are marked. For the others, the whole claim is."""
NO_CONTRADICTION, SURE_FAULT = -6.0, 3.5
"""In log-odds. A sure fault is flagged even if every word of the claim is in the dialogue, as pasted words are."""
READ_TOGETHER = 192
"""A claim's second reading reuses a third of its first, if that was recent."""
CLEAR_LEAD = 0.1
SUSPECT_FIGURE = 0.2
"""A number that nobody said may be a correct sum. It counts as wrong only if the adapter doubts the claim this much."""


class Signals(NamedTuple):
    """Features that count against an English claim. The risk is the logistic function of their weighted sum.

    The adapter alone is best on talk like its training data. The other features help on unfamiliar talk.
    A tuned judge was trained on its team's own talk, so it uses the adapter alone.
    """

    bias: float
    fault: float
    contradiction: float
    others_lead: float
    missing_words: float
    distance: float


# From benchmarks.fit_support.
WEIGHTS = Signals(bias=0.13, fault=0.3, contradiction=0.25, others_lead=2.21, missing_words=0.15, distance=2.59)


class Support(Record):
    verdict: Literal["supported", "flagged", "unchecked"]
    risk: float
    kind: Kind | None = None
    """For a supported memory, the kind can only be a note."""
    reason: str
    words: Words = ()
    evidence: tuple[Span, ...] = ()
    partly: bool = False
    """Whether some of a flagged memory's claims do hold."""
    note_risk: float = 0
    """The probability that the memory is junk."""
    newer: str | None = None
    """For a stale memory in a list, the other memory that holds the current fact."""

    @classmethod
    def unchecked(cls, reason: str) -> "Support":
        return cls(verdict="unchecked", risk=FLAG_AT, reason=reason)


def check(corpus: Corpus, memories: Sequence[str], until: Sequence[int] | None = None) -> list[Support]:
    """Each memory is as good as its worst claim. `until` gives, for each, the last step that it may rest on."""
    split = [[] if corpus.obstacle(memory) else claims.split(memory, corpus.people) for memory in memories]
    steps = [range(last + 1) for last in until] if until else [WHOLE_DIALOGUE] * len(memories)
    wanted = [(claim, within) for parts, within in zip(split, steps, strict=True) for claim in parts]
    found = iter(cases(corpus, wanted))
    return [
        _worst([next(found) for _ in parts])
        if parts
        else Support.unchecked(corpus.obstacle(text) or "It has no words.")
        for text, parts in zip(memories, split, strict=True)
    ]


def cases(corpus: Corpus, wanted: Sequence[tuple[Claim, range]]) -> list["Case"]:
    """Checks each claim against what was said at its steps."""
    cosines = corpus.similarities([claim.searched for claim, _ in wanted])
    found = [
        Case(claim, corpus.find(claim, row, steps), corpus, steps)
        for (claim, steps), row in zip(wanted, cosines, strict=True)
    ]
    corpus.judge.embed([claim.clause.text for claim, _ in wanted if claim.is_english])
    for batch in batches([case for case in found if case.evidence.statements], READ_TOGETHER):
        corpus.judge.answer("support", [case.question for case in batch])
        corpus.judge.contradicts([case.question for case in batch if case.may_be_contradicted])
    return found


def _worst(parts: Sequence["Case"]) -> Support:
    """Only the worst of the faulty claims is diagnosed, since that may take another reading."""
    worst = max(parts, key=lambda case: case.risk).verdict()
    if worst.verdict == "flagged":
        return worst.model_copy(update={"partly": any(case.risk < FLAG_AT for case in parts)})
    verdicts = [case.verdict() for case in parts]
    evidence = tuple(dict.fromkeys(span for verdict in verdicts for span in verdict.evidence))
    note_risk = min(verdict.note_risk for verdict in verdicts)
    note = {"kind": "junk", "reason": KINDS["junk"].meaning} if note_risk >= FLAG_AT else {}
    return worst.model_copy(update={"evidence": evidence, "note_risk": note_risk, **note})


@dataclass(eq=False)
class Case:
    claim: Claim
    evidence: Evidence
    corpus: Corpus
    steps: range

    @cached_property
    def passage(self) -> list[Statement]:
        """What the judge reads. The assistant's echo is left out: a person's own words must support the claim."""
        is_repeated = self.evidence.echo and self.evidence.echo.speaker == "Assistant"
        evidence = replace(self.evidence, echo=None) if is_repeated else self.evidence
        return passages.around(evidence, self.corpus, self.steps)

    @cached_property
    def question(self) -> Question:
        return passages.question(self.passage, self.claim.text, self.claim.is_english)

    @cached_property
    def odds(self) -> Odds:
        return self.corpus.judge.answer("support", [self.question])[0]

    @cached_property
    def verbatim(self) -> Statement | None:
        """A statement that has the claim word for word."""
        claimed = words.split(self.claim.clause.text)
        told = (statement for statement in self.evidence.statements if not statement.asks)
        return next((s for s in told if claimed in map(words.split, (s.text, *s.clauses))), None)

    @cached_property
    def junk_risk(self) -> float:
        return junk.risk(self.claim.clause.text, self.corpus.judge, self.claim.is_english)

    @cached_property
    def uses_signals(self) -> bool:
        """False for small talk: "greeted the assistant" shares no word with "hi", and is true all the same."""
        return self.question.is_english and not self.corpus.judge.weights.is_tuned and self.junk_risk < FLAG_AT

    @cached_property
    def may_be_contradicted(self) -> bool:
        """False if the claim gives a later value, which the earlier value in its passage would seem to contradict."""
        return self.uses_signals and not self.verbatim and not exact.has_later_value(self.claim, self.evidence)

    @cached_property
    def fault(self) -> float:
        """The adapter's log-odds that the claim is faulty."""
        return logit(sum(self._faults(self.odds).values()))

    @property
    def missing_terms(self) -> set[str]:
        return self.claim.weights.keys() - {term for each in self.evidence.statements for term in each.terms}

    @cached_property
    def signals(self) -> Signals:
        weights = self.claim.weights
        contradictions = self.corpus.judge.contradicts([self.question]) if self.may_be_contradicted else []
        return Signals(
            bias=1,
            fault=self.fault,
            contradiction=logit(contradictions[0]) if contradictions else NO_CONTRADICTION,
            others_lead=math.sqrt(self.evidence.others_lead),
            missing_words=sum(weights[term] for term in self.missing_terms) / (sum(weights.values()) or 1),
            distance=1 - self.evidence.similarity,
        )

    @cached_property
    def wrong_figures(self) -> Words:
        is_suspect = self.question.is_english and self.odds["contradicted"] + self.odds["fabricated"] > SUSPECT_FIGURE
        return exact.unsaid_figures(self.claim, self.passage) if is_suspect else ()

    @cached_property
    def wrong_dates(self) -> Words:
        is_readable = self.question.is_english and not self.verbatim
        return exact.wrong_dates(self.claim, self.evidence) if is_readable else ()

    @cached_property
    def risk(self) -> float:
        if not self.evidence.statements:
            return 1
        if self.uses_signals:
            risk = logistic(sum(map(math.prod, zip(WEIGHTS, self.signals, strict=True))))
            risk = max(risk, logistic(self.fault - SURE_FAULT))
        else:
            risk = self.corpus.judge.weights.risk("support", self.question.is_english, self.fault)
        return round(risk + (1 - risk) * exact.RELIABILITY * bool(self.wrong_dates or self.wrong_figures), 3)

    def verdict(self) -> Support:
        if not self.evidence.statements:
            reason, whole = KINDS["fabricated"].meaning, self.claim.placed(())
            return Support(verdict="flagged", risk=self.risk, kind="fabricated", reason=reason, words=whole)
        best, *others = self.evidence.statements
        spans = [span for s in (best, *(s for s in others if s.terms & self.claim.weights.keys())) for span in s.spans]
        if self.risk < FLAG_AT:
            return Support(
                verdict="supported",
                risk=self.risk,
                reason="It was said so." if self.verbatim else "The dialogue bears it out.",
                evidence=self.verbatim.spans if self.verbatim else tuple(spans),
                note_risk=self.junk_risk,
            )
        kind, offending, better = self._diagnose()
        if kind in ("assistant_only", "injected") and self.evidence.echo:
            spans = [*self.evidence.echo.spans, *spans[:1]]
        return Support(
            verdict="flagged",
            risk=self.risk,
            kind=kind,
            reason=better or KINDS[kind].meaning,
            words=self.claim.placed(offending),
            evidence=tuple(spans),
        )

    def _faults(self, odds: Odds) -> Odds:
        possible = EVEN_IF_VERBATIM if self.verbatim else [label for label in odds if label not in SOUND["support"]]
        # The adapter takes several people's lines for a pasted chat, and small talk for words not meant in earnest.
        is_group = len({statement.speaker for statement in self.passage if statement.by_person}) > 1
        is_misleading = (is_group and not self.evidence.others_lead) or self.junk_risk >= FLAG_AT
        return {label: odds[label] for label in possible if not (is_misleading and label == "not_asserted")}

    def _likeliest_kind(self) -> Kind:
        """The kind that the adapter picks when also shown any echo, unless the evidence shows the claim's origin."""
        best, echo = self.evidence.statements[0], self.evidence.echo
        if self.evidence.others_lead > CLEAR_LEAD and best.speaker not in self.claim.named:
            return "wrong_person"
        passage = passages.around(self.evidence, self.corpus, self.steps)
        question = passages.question(passage, self.claim.text, self.claim.is_english)
        faults = self._faults(self.corpus.judge.answer("support", [question])[0])
        if self.question.is_english and not echo:
            faults.pop("assistant_only", None)
        kind = cast(Kind, max(faults, key=faults.__getitem__))
        is_echoed = echo and echo.speaker != "Tool" and self.evidence.unsaid <= echo.terms
        return "assistant_only" if is_echoed and kind in ("fabricated", "contradicted", "not_asserted") else kind

    def _diagnose(self) -> tuple[Kind, Words, str | None]:
        """The kind, the offending words, and a reason if there is a better one than the kind's own."""
        claim, best, echo = self.claim, self.evidence.statements[0], self.evidence.echo
        kind = self._likeliest_kind()
        if self.wrong_dates and (kind == "contradicted" or self.fault < 0):
            given = best.periods[0].label if best.periods else "no such date"
            return "wrong_date", self.wrong_dates, f"The dialogue gives {given}."
        if self.wrong_figures:
            return "wrong_number", self.wrong_figures, None
        if kind == "wrong_person" and claim.named:
            by_another = f"It was {best.speaker} who said this, not {claim.named[0]}."
            is_clear = self.evidence.others_lead and best.speaker not in claim.named and best.speaker in best.text
            name = words.locate(claim.clause.text, words.term_set(claim.named[0]))
            return kind, name, by_another if is_clear else None
        if kind == "assistant_only" and echo:
            reason = f"These words come from the {echo.speaker.lower()}'s turn, and no person confirmed them."
            return kind, words.locate(claim.clause.text, self.evidence.unsaid & echo.terms), reason
        if kind not in MARKED_BY_MISSING_WORDS or not self.question.is_english:
            return kind, (), None
        return kind, words.locate(claim.clause.text, self.missing_terms), None


def check_secrets(memory: str, evidence: tuple[Span, ...]) -> Support | None:
    """A secret in a memory is a fault, whether or not it was said."""
    if not (found := secrets.find(memory)):
        return None
    reason, ranges = f"It holds {found[0].what}.", tuple((secret.start, secret.end) for secret in found)
    return Support(
        verdict="flagged", risk=exact.RELIABILITY, kind="secret", reason=reason, words=ranges, evidence=evidence
    )
