"""Why an answer is wrong: follow the right answer from the dialogue onward, and see where it was lost."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from memcore.analysis.audit import claims, grading, lineage, memories
from memcore.analysis.audit.dialogue import Statement
from memcore.analysis.audit.evidence import Corpus
from memcore.language import dates, words
from memcore.language.answers import is_unknown
from memcore.model.answers import Answer
from memcore.model.conversation import GoldAnswer
from memcore.model.findings import Cause, Finding
from memcore.model.kinds import Kind
from memcore.model.snapshot import Snapshot
from memcore.model.units import Period, Span, Unit

ORDER: tuple[Cause, ...] = get_args(Cause)
CAUSE_OF_KIND: dict[Kind, Cause] = {"stale": "not_updated", "conflict": "not_updated", "bad_merge": "lost_in_merge"}
RELEVANT = 0.4
"""A statement that the gold does not cite must be this similar to the question and its answer."""
HELD_SHARE = 0.5
"""The share of the answer's words that a statement or a unit needs, to count as holding the answer."""
MOST_STATEMENTS = 3
SAME_FRAME = 0.7


@dataclass(frozen=True)
class Diagnosis:
    cause: Cause
    evidence: tuple[Span, ...] = ()
    """Where the right answer was said."""
    related: tuple[str, ...] = ()
    """The last version that held the answer, or the version that replaced it."""


def diagnose(
    run: Snapshot, dialogue: Corpus, step: int, answer: Answer, gold: GoldAnswer, faults: Sequence[Finding]
) -> Diagnosis:
    """Names the cause of a wrong or missing answer. `faults` are the findings of the checks that need no gold."""
    grounds = lineage.merged_into(run.units, answer.cited)
    cited_faults = [f for f in faults if f.version in grounds and f.step <= step and not f.is_note and not f.question]
    if gold.answer is None or is_unknown(gold.answer):
        if not cited_faults:
            return Diagnosis("misread", related=answer.cited)
        return Diagnosis(CAUSE_OF_KIND.get(cited_faults[0].kind, "distorted"), cited_faults[0].evidence, answer.cited)
    return _AnswerTracer(run, dialogue, step, answer, gold.answer).follow(gold.evidence, cited_faults)


def retrieval_fate(unit: Unit, answer: Answer) -> Cause:
    fate = next((candidate.fate for candidate in answer.candidates if candidate.version == unit.id), None)
    return "misread" if fate == "in_context" else "cut_by_budget" if fate == "cut_by_budget" else "not_retrieved"


class _AnswerTracer:
    def __init__(self, run: Snapshot, dialogue: Corpus, step: int, answer: Answer, gold: str) -> None:
        self._run, self._dialogue, self._step, self._answer, self._gold = run, dialogue, step, answer, gold
        self._period = grading.gold_period(answer.question, gold)
        self._people = claims.named_in(answer.question, dialogue.people)
        asked = words.term_set(answer.question) - words.term_set(" ".join(dialogue.people))
        key = grading.key_terms(answer.question, gold)
        given = frozenset() if answer.abstained else words.term_set(answer.text)
        # A date or a "yes" is not among the words that were said, so the question's own words mark the place.
        self._by_question = bool(self._period) or key <= {"yes", "no", "like"}
        self._wanted = asked if self._by_question else (key - given or key)

    def follow(self, cited: Sequence[str], cited_faults: Sequence[Finding]) -> Diagnosis:
        """Each part of the answer may have been said several times. The mention that got furthest gives the cause."""
        mentions = self._mentions(cited)
        # Another system's context may hold more than its memories, such as raw dialogue.
        lines = self._answer.context.splitlines()
        if not self._answer.plan and any(self._wanted <= words.term_set(line) for line in lines):
            return Diagnosis("misread", tuple(span for statement in mentions[:1] for span in statement.spans))
        parts: list[Diagnosis] = []
        left = set(self._wanted)
        while mentions and len(parts) < MOST_STATEMENTS and (not parts or len(left) > HELD_SHARE * len(self._wanted)):
            best = max(mentions, key=lambda statement: len(statement.terms & left))
            if not (part := best.terms & left) and parts:
                break
            alike = [statement for statement in mentions if part <= statement.terms]
            parts.append(max((self._fate(statement, part) for statement in alike), key=_stage_reached))
            left -= part
        found = min(parts, key=_stage_reached, default=Diagnosis("never_said"))
        if _stage_reached(found) > ORDER.index("not_updated") and self._is_outdated(found, cited_faults):
            return Diagnosis("not_updated", found.evidence, self._answer.cited)
        return found

    def _mentions(self, cited: Sequence[str]) -> list[Statement]:
        """The statements that give the answer, or a part of it."""
        [near] = self._dialogue.similarities([f"{self._answer.question} {self._gold}"])
        scored = zip(self._dialogue.statements, near, strict=True)
        so_far = [(statement, similarity) for statement, similarity in scored if statement.step <= self._step]
        in_cited = [statement for statement, _ in so_far if statement.spans[-1].message in cited]
        # The question may be worded quite unlike its evidence, but the date is the same.
        dated = [s for s in in_cited if self._period and s.periods and self._fits_date(s.periods, s)]
        worded = [s for s in in_cited if s.terms & self._wanted and (not s.periods or self._fits_date(s.periods, s))]
        elsewhere = [
            statement
            for statement, similarity in so_far
            if similarity >= RELEVANT
            and len(statement.terms & self._wanted) >= max(1, HELD_SHARE * len(self._wanted))
            and self._is_by_person_asked_about(statement)
            and self._fits_date(statement.periods, statement)
        ]
        found = dated or [*worded, *elsewhere]
        said = {term for statement in found for term in statement.terms & self._wanted}
        return found if self._by_question or 3 * len(said) >= len(self._wanted) else []

    def _is_by_person_asked_about(self, statement: Statement) -> bool:
        return not statement.asks and (not self._people or statement.speaker in self._people)

    def _fits_date(self, periods: Sequence[Period], statement: Statement) -> bool:
        if self._period is None:
            return True
        if periods:
            return any(map(self._period.overlaps, periods))
        return self._period.includes(statement.day or self._period.start)

    def _fate(self, statement: Statement, part: frozenset[str]) -> Diagnosis:
        sentence = statement.spans[-1]
        made = [
            unit
            for unit in self._run.may_come_from(sentence.message)
            if unit.version.step <= self._step
            and (any(map(sentence.overlap, unit.sources)) or self._may_be_from(unit, statement, part))
        ]
        holding = [unit for unit in made if self._holds(unit, statement, part)]
        if holding:
            return max((self._fate_of_unit(unit, statement, part) for unit in holding), key=_stage_reached)
        # A sentence may be split, and the clause with the answer dropped.
        text = self._run.messages[statement.step].text
        for unit in made:
            quotes = [text[span.start : span.end] for span in unit.sources if span.message == sentence.message]
            if not part or any(part & words.term_set(quote) for quote in quotes):
                return Diagnosis("distorted", statement.spans, (unit.id,))
        return Diagnosis("gated_out", statement.spans)

    def _may_be_from(self, unit: Unit, statement: Statement, part: frozenset[str]) -> bool:
        """If something was said twice, an inferred source may point to the wrong mention."""
        is_later = unit.version.fact.inferred and unit.version.step >= statement.step
        return is_later and bool(part) and part <= words.term_set(unit.text)

    def _fate_of_unit(self, unit: Unit, statement: Statement, part: frozenset[str]) -> Diagnosis:
        for last in (each for each in lineage.carriers(self._run.units, unit.id) if each.version.step <= self._step):
            if not self._holds(last, statement, part):
                return Diagnosis("lost_in_merge", statement.spans, (last.id,))
        cause, plan = retrieval_fate(last, self._answer), self._answer.plan
        if (ending := last.ending) and not last.is_live_at(self._step) and ending.successor:
            is_real_change = memories.clash(last.text, self._run.units[ending.successor].text, self._dialogue.judge)
            if not (is_real_change and last.is_history and (not plan or plan.history)):
                cause = "wrongly_superseded"
        elif last.status == "pruned" and not last.is_live_at(self._step):
            cause = "pruned"
        return Diagnosis(cause, statement.spans, (last.id,))

    def _holds(self, unit: Unit, statement: Statement, part: frozenset[str]) -> bool:
        there = claims.named_in(unit.text, self._dialogue.people)
        if there and statement.speaker in statement.text and statement.speaker not in there:
            return False
        if self._period and not self._fits_date(dates.periods(unit.text), statement):
            return False
        return bool(self._period) or len(part & words.term_set(unit.text)) >= HELD_SHARE * len(part)

    def _is_outdated(self, found: Diagnosis, cited_faults: Sequence[Finding]) -> bool:
        """Whether the answer came from a live fact that the right one should have replaced."""
        units = self._run.units
        grounds = [units[id] for id in self._answer.cited if units[id].is_live_at(self._step)]
        pairs = [
            (old.text, units[id].text)
            for old in grounds
            for id in found.related
            if old.version.step < units[id].version.step
        ]
        return (
            any(fault.severity == "outdated" for fault in cited_faults)
            or any(self._differ_only_in_the_answer(*pair) for pair in pairs)
            or any(memories.clash(*pair, self._dialogue.judge) for pair in pairs)
        )

    def _differ_only_in_the_answer(self, old: str, new: str) -> bool:
        frame = words.term_set(old) - words.term_set(self._answer.text)
        other = words.term_set(new) - grading.key_terms(self._answer.question, self._gold)
        return len(frame & other) >= max(2, SAME_FRAME * len(frame | other))


def _stage_reached(diagnosis: Diagnosis) -> int:
    return ORDER.index(diagnosis.cause)
