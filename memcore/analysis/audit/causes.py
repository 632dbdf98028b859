"""Why an answer is wrong: follow the right answer from the dialogue onward, and see where it was lost."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from memcore.analysis.audit import claims, lineage, memories, support
from memcore.analysis.audit.dialogue import Statement, of_memory
from memcore.analysis.audit.evidence import Corpus
from memcore.analysis.audit.mentions import Sought
from memcore.language import dates, words
from memcore.language.answers import is_unknown
from memcore.model.answers import Answer
from memcore.model.conversation import GoldAnswer
from memcore.model.findings import Cause, Finding
from memcore.model.kinds import KINDS, Kind
from memcore.model.snapshot import Snapshot
from memcore.model.units import Span, Unit

ORDER: tuple[Cause, ...] = get_args(Cause)
CAUSE_OF_KIND: dict[Kind, Cause] = {"stale": "not_updated", "conflict": "not_updated", "bad_merge": "lost_in_merge"}
HELD_SHARE = 0.5
"""The share of a sentence's telling words that a unit needs, to count as holding what the sentence said."""
SAME_FRAME = 0.7
MOST_QUOTES = 3
MIN_TIES = 2


@dataclass(frozen=True)
class Diagnosis:
    cause: Cause
    evidence: tuple[Span, ...] = ()
    """Where the right answer was said. If it never was, what comes nearest. If there is none, what was taken for it."""
    related: tuple[str, ...] = ()
    """The last versions that held the answer, or that should have."""


def explain(run: Snapshot, dialogue: Corpus, step: int, answer: Answer, expected: str | None) -> Diagnosis:
    """The root cause for one question, with no gold file. `expected` is None if there should have been no answer."""
    return diagnose(run, dialogue, step, answer, GoldAnswer(question="", answer=expected), ())


def fate_of(run: Snapshot, dialogue: Corpus, step: int, answer: Answer, statement: Statement) -> Diagnosis:
    """What became of a sentence on its way to the answer. The cause is "misread" if it reached the context."""
    return _AnswerTracer(run, dialogue, step, answer, "").fate(statement)


def diagnose(
    run: Snapshot, dialogue: Corpus, step: int, answer: Answer, gold: GoldAnswer, faults: Sequence[Finding]
) -> Diagnosis:
    """Names the cause of a wrong or missing answer. `faults` are the findings of the checks that need no gold."""
    grounds = lineage.merged_into(run.units, answer.cited)
    cited_faults = [f for f in faults if f.version in grounds and f.step <= step and not f.is_note and not f.question]
    if gold.answer is not None and not is_unknown(gold.answer):
        return _AnswerTracer(run, dialogue, step, answer, gold.answer).follow(gold.evidence, cited_faults)
    if cited_faults:
        return Diagnosis(CAUSE_OF_KIND.get(cited_faults[0].kind, "distorted"), cited_faults[0].evidence, answer.cited)
    return Diagnosis("misread", _taken_for_the_answer(run, answer), answer.cited)


def _taken_for_the_answer(run: Snapshot, answer: Answer) -> tuple[Span, ...]:
    """The words that an answer was drawn from. A merged memory has other sources too."""
    sources = list(dict.fromkeys(span for id in answer.cited for span in run.units[id].sources))
    given = words.term_set(answer.text) - words.term_set(answer.question)
    shared = {span: len(given & words.term_set(_quote(run, span))) for span in sources}
    most = max(shared.values(), default=0)
    return tuple(span for span in sources if shared[span] == most)[:MOST_QUOTES]


def _quote(run: Snapshot, span: Span) -> str:
    return run.messages[run.step_of[span.message]].text[span.start : span.end]


def retrieval_fate(unit: Unit, answer: Answer) -> Cause:
    fate = next((candidate.fate for candidate in answer.candidates if candidate.version == unit.id), None)
    return "misread" if fate == "in_context" else "cut_by_budget" if fate == "cut_by_budget" else "not_retrieved"


class _AnswerTracer:
    def __init__(self, run: Snapshot, dialogue: Corpus, step: int, answer: Answer, gold: str) -> None:
        self._run, self._dialogue, self._step, self._answer = run, dialogue, step, answer
        self._sought = Sought(dialogue, step, answer.question, gold, "" if answer.abstained else answer.text)

    def follow(self, cited: Sequence[str], cited_faults: Sequence[Finding]) -> Diagnosis:
        """An answer may need several sentences. The one that was lost first gives the cause."""
        parts = self._sought.parts(cited)
        if self._is_in_foreign_context():
            return Diagnosis("misread", parts[0].spans if parts else ())
        if not parts:
            closest = self._sought.closest(cited)
            return Diagnosis("never_said", closest.spans if closest else ())
        fates = [self._furthest(statement) for statement in parts]
        # An inference can be drawn from any one of its grounds.
        cause = (max if self._sought.is_an_inference else min)(fates, key=_stage_reached).cause
        lost = [fate for fate in fates if fate.cause == cause][:MOST_QUOTES]
        evidence = tuple(dict.fromkeys(span for fate in lost for span in fate.evidence))
        found = Diagnosis(cause, evidence, tuple(dict.fromkeys(id for fate in lost for id in fate.related)))
        if _stage_reached(found) > ORDER.index("not_updated") and self._is_outdated(found, cited_faults):
            return Diagnosis("not_updated", found.evidence, self._answer.cited)
        return found

    def _is_in_foreign_context(self) -> bool:
        """Another system's context may hold more than its memories, such as raw dialogue."""
        if self._answer.plan:
            return False
        lines = [of_memory(line) for line in self._answer.context.splitlines()]
        wanted = self._sought.wanted or self._sought.topic
        holding = [line for line in lines if wanted <= line.terms and self._sought.fits_date(line.periods, line)]
        return bool(self._sought.that_answer(holding))

    def _furthest(self, statement: Statement) -> Diagnosis:
        """Losing a sentence does no harm if another that says the same got further."""
        own = self.fate(statement)
        if own.cause == "misread":
            return own
        return max([own, *map(self.fate, self._sought.repeats(statement))], key=_stage_reached)

    def fate(self, statement: Statement) -> Diagnosis:
        sentence, part = statement.spans[-1], self._telling_terms(statement)
        made = [
            unit
            for unit in self._run.may_come_from(sentence.message)
            if unit.version.step <= self._step
            and (any(map(sentence.overlap, unit.sources)) or self._may_be_from(unit, statement, part))
        ]
        # The answer's words are no use without the clause that ties them to the question.
        ties = self._sought.topic & words.term_set(statement.said)
        if len(ties) >= MIN_TIES and not any(ties & words.term_set(self._with_quotes(unit)) for unit in made):
            return Diagnosis("gated_out", statement.spans)
        holding = [unit for unit in made if self._holds(unit, statement, part) and not self._is_false(unit, statement)]
        if holding:
            return max((self._fate_of_unit(unit, statement, part) for unit in holding), key=_stage_reached)
        # A sentence may be split, and the clause with the answer dropped.
        for unit in made:
            quoted = " ".join(_quote(self._run, span) for span in unit.sources if span.message == sentence.message)
            if len(part & words.term_set(quoted)) >= HELD_SHARE * len(part):
                return Diagnosis("distorted", statement.spans, (unit.id,))
        return Diagnosis("gated_out", statement.spans)

    def _with_quotes(self, unit: Unit) -> str:
        return " ".join([unit.text, *(_quote(self._run, span) for span in unit.sources)])

    def _telling_terms(self, statement: Statement) -> frozenset[str]:
        """The words to follow: the answer's own or, if it was put another way, those of the clause that gives it."""
        if own := statement.terms & self._sought.wanted:
            return own
        clause = words.term_set(self._sought.best_clause(statement)) & words.term_set(statement.said)
        return clause & self._sought.topic or clause - words.term_set(" ".join(self._dialogue.people))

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
        if statement.periods and not self._sought.fits_date(dates.periods(unit.text), statement):
            return False
        return len(part & words.term_set(unit.text)) >= HELD_SHARE * len(part)

    def _is_false(self, unit: Unit, statement: Statement) -> bool:
        """A unit may have the answer's words, and add something that changes them, such as the wrong "she"."""
        said = statement.terms | words.term_set(self._run.messages[statement.step].text)
        if words.term_set(unit.text) <= said:
            return False
        [checked] = support.check(self._dialogue, [unit.text], [unit.version.step])
        return checked.verdict == "flagged" and checked.kind is not None and KINDS[checked.kind].severity == "false"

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
        other = words.term_set(new) - self._sought.key
        return len(frame & other) >= max(2, SAME_FRAME * len(frame | other))


def _stage_reached(diagnosis: Diagnosis) -> int:
    return ORDER.index(diagnosis.cause)
