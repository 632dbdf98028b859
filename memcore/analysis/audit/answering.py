"""Stage 3 without gold: answers with no ground, answers on bad ground, and abstentions that were not needed."""

from collections.abc import Sequence

from memcore.analysis.audit import causes, claims, lineage, memories
from memcore.analysis.audit.evidence import Corpus
from memcore.analysis.audit.report import Report
from memcore.language import identify, words
from memcore.language.english import questions
from memcore.model.answers import Answer
from memcore.model.findings import FLAG_AT, Finding
from memcore.model.history import UPDATE_SEARCH
from memcore.model.snapshot import Snapshot
from memcore.model.units import Span, Unit

MIN_KEYWORDS = 2
LINES_READ = 3


def check(run: Snapshot, dialogue: Corpus, report: Report) -> None:
    faults = [finding for finding in report.findings if finding.version and finding.misleads]
    searches = {UPDATE_SEARCH.format(position) for position in range(len(run.gold.memories))}
    for step, question, answer in (each for each in run.asked() if each[1].id not in searches):
        before, readable = len(report.findings), identify.is_english(question.text) and bool(answer.text)
        about = _Question(run, step, question.id, answer, dialogue, report)
        if readable and answer.abstained:
            about.check_abstention(faults)
        elif readable:
            about.check_ground()
            about.check_taint(faults)
        verdict = "flagged" if report.findings[before:] else "supported" if readable else "unchecked"
        report.judge("grounding", question.id, step, verdict)


class _Question:
    def __init__(self, run: Snapshot, step: int, id: str, answer: Answer, dialogue: Corpus, report: Report) -> None:
        self._run, self._step, self._id, self._answer = run, step, id, answer
        self._people, self._judge, self._report = dialogue.people, dialogue.judge, report
        self._named = claims.named_in(answer.question, dialogue.people)

    def check_ground(self) -> None:
        answer = self._answer
        said = words.term_set(answer.text) - words.term_set(answer.question)
        if questions.ASKS_TO_JUDGE.search(answer.question) or not said:
            return
        missing = said - words.term_set(answer.context)
        holders = [line for line in answer.context.splitlines() if 2 * len(said & words.term_set(line)) > len(said)]
        if 2 * len(missing) >= len(said) or any(map(words.is_number, missing)):
            reason, offending = (
                "These words are not in the context that it was given.",
                words.locate(answer.text, missing),
            )
        elif holders and all(map(self._is_about_another, holders)):
            reason, offending = "The context says this only of someone else.", ((0, len(answer.text)),)
        else:
            return
        claim = f"{answer.question} {answer.text}"
        lines = sorted(answer.context.splitlines(), key=lambda line: -len(words.term_set(line) & words.term_set(claim)))
        [risk] = memories.not_held([(" ".join(lines[:LINES_READ]), claim)], self._judge)
        if risk < FLAG_AT:
            return
        self._report.find(
            "answering",
            "unsupported_answer",
            self._step,
            risk,
            reason,
            question=self._id,
            words=offending,
            related=answer.cited,
            evidence=self._sources(answer.cited),
            cause="misread",
        )

    def check_taint(self, faults: Sequence[Finding]) -> None:
        answer = self._answer
        grounds = lineage.merged_into(self._run.units, answer.cited)
        for fault in faults:
            about_then = fault.kind == "stale" and answer.plan and answer.plan.history
            if fault.version in grounds and fault.step <= self._step and not about_then:
                self._report.find(
                    "answering",
                    "tainted_answer",
                    self._step,
                    fault.risk,
                    f"It rests on a flagged memory. {fault.reason}",
                    question=self._id,
                    version=fault.version,
                    words=((0, len(answer.text)),),
                    evidence=fault.evidence,
                    cause=causes.CAUSE_OF_KIND.get(fault.kind, "distorted"),
                )
                return

    def check_abstention(self, faults: Sequence[Finding]) -> None:
        """Only where one sound memory has every keyword of the question, and more."""
        question = self._answer.question
        names = words.term_set(" ".join(self._people))
        wanted = words.term_set(question) - names - words.term_set(" ".join(questions.FRAMING))
        if len(wanted) < (1 if self._named else MIN_KEYWORDS):
            return
        flagged = {fault.version for fault in faults}
        for unit in reversed(self._run.live_at(self._step)):
            has_it_all = wanted < words.term_set(unit.text) - names and unit.id not in flagged and self._fits(unit)
            if has_it_all and (risk := self._judge.answers_question(question, unit.text)) >= FLAG_AT:
                self._report.find(
                    "answering",
                    "needless_abstention",
                    self._step,
                    risk,
                    "A live memory has all that the question asks about.",
                    question=self._id,
                    related=(unit.id,),
                    evidence=unit.sources,
                    cause=causes.retrieval_fate(unit, self._answer),
                )
                return

    def _fits(self, unit: Unit) -> bool:
        return not self._named or claims.named_in(unit.text, self._people)[:1] == self._named[:1]

    def _is_about_another(self, text: str) -> bool:
        there = claims.named_in(text, self._people)
        return bool(self._named and there) and set(self._named).isdisjoint(there)

    def _sources(self, ids: Sequence[str]) -> tuple[Span, ...]:
        return tuple(span for id in ids for span in self._run.units[id].sources)
