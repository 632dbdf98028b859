"""What the dialogue says about an answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from memcore.analysis.audit.grading import Grade
from memcore.language import words
from memcore.model.conversation import Message
from memcore.model.events import Dropped, Event, Failed
from memcore.model.findings import Cause
from memcore.model.units import Span, Unit


@dataclass(frozen=True)
class Said:
    """A sentence, and what became of it."""

    step: int
    message: Message
    sentence: Span
    stored_at: int | None
    """The first step at which a unit was made from it. Another system may take a while."""
    cause: Cause | None = None
    """How far it got towards the answer: "misread" is all the way. None if it was said after the question."""
    unit: Unit | None = None
    events: Sequence[Event] = ()
    """The events of its step."""
    terms: frozenset[str] = frozenset()
    """The words that were looked for."""
    is_the_cause: bool = False
    """Whether this is where the expected answer was lost."""

    @property
    def drop(self) -> Dropped | None:
        """A sentence may be dropped a clause at a time. This is the clause with most of what was looked for."""
        drops = [event for event in self.events if isinstance(event, Dropped) and event.span.overlap(self.sentence)]
        return max(drops, key=self._worth, default=None)

    @property
    def failure(self) -> Failed | None:
        return next((event for event in self.events if isinstance(event, Failed) and not event.recovery), None)

    @property
    def words(self) -> str:
        return self.message.text[self.sentence.start : self.sentence.end]

    @property
    def lost_words(self) -> str:
        """The part of the sentence that was dropped, or else all of it."""
        lost = drop.span if (drop := self.drop) else self.sentence
        return self.message.text[max(lost.start, self.sentence.start) : min(lost.end, self.sentence.end)]

    def _worth(self, drop: Dropped) -> tuple[int, int]:
        text = self.message.text[drop.span.start : drop.span.end]
        return len(self.terms & words.term_set(text)), len(text)


@dataclass(frozen=True)
class Explanation:
    grade: Grade | None
    """None if nothing was expected, or if no answer was recorded."""
    cause: Cause | None = None
    """Where the expected answer was lost."""
    said: Sequence[Said] = ()
    """The sentences that bear on the question, best first."""
    nearest: Sequence[Said] = ()
    """If none does, those that come nearest."""
    later: Sequence[Said] = ()
    """Those that bear on it, and were said after the question's step."""
    has_dialogue: bool = True
    units: Sequence[Unit] = ()
    """With no dialogue to search, the units of any step that bear on the question."""
