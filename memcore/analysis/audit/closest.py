"""What to read beside a verdict that quotes nothing: the sentence and the memory that share most words with it."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from memcore.analysis.audit import gold
from memcore.language import clauses, words
from memcore.model.findings import Finding
from memcore.model.snapshot import Snapshot
from memcore.model.units import Span, Unit

MIN_SHARE = 1 / 4
"""The share of a text's words, names of speakers aside, that another needs to be called close."""


class Closest:
    """It uses no model, so a page can ask it."""

    def __init__(self, run: Snapshot) -> None:
        self._run = run
        self._names = words.term_set(" ".join(sorted({message.speaker for message in run.messages.values()})))

    def to_finding(self, finding: Finding) -> tuple[Span | None, Unit | None]:
        run = self._run
        if finding.question:
            answer = run.answers[finding.question]
            points = [text for each in run.gold.answers if each.question == finding.question for text in each.memories]
            text = " ".join(points) or f"{answer.question} {finding.gold or answer.text}"
            so_far = [step for step in run.messages if step <= finding.step]
            return self._sentence(text, so_far), self._memory(text, run.live_at(finding.step))
        session = run.messages[finding.step].session if finding.step in run.messages else None
        steps = [step for step, message in run.messages.items() if session in (None, message.session)]
        if finding.version:
            return self._sentence(run.units[finding.version].text, steps), None
        return self._sentence(finding.gold or "", steps), self.memory(finding.gold or "", session)

    def memory(self, text: str, session: str | None) -> Unit | None:
        """The closest of the memories that were stored in the session."""
        return self._memory(text, self._by_session.get(session) or self._by_session.get(None, []))

    @cached_property
    def _by_session(self) -> dict[str | None, list[Unit]]:
        return {next(iter(each.points.values())).session: each.units for each in gold.sessions(self._run)}

    def _sentence(self, text: str, steps: Sequence[int]) -> Span | None:
        messages = [self._run.messages[step] for step in steps if self._run.messages[step].role == "user"]
        if (row := self._best(text, [message.text for message in messages])) is None:
            return None
        sentences = clauses.sentences(messages[row].text)
        sentence = max(sentences, key=lambda each: len(words.term_set(each.text) & words.term_set(text)))
        return Span(message=messages[row].id, start=sentence.start, end=sentence.end)

    def _memory(self, text: str, units: Sequence[Unit]) -> Unit | None:
        row = self._best(text, [unit.text for unit in units])
        return None if row is None else units[row]

    def _best(self, text: str, candidates: Sequence[str]) -> int | None:
        """A word counts for less the more candidates have it."""
        wanted = words.term_set(text) - self._names
        shared = [wanted & words.term_set(candidate) for candidate in candidates]
        uses = Counter(term for terms in shared for term in terms)
        rows = [row for row, terms in enumerate(shared) if len(terms) > MIN_SHARE * len(wanted)]
        return max(rows, key=lambda row: sum(uses[term] ** -0.5 for term in sorted(shared[row])), default=None)
