"""A run as the fronts read it."""

from contextlib import AbstractContextManager
from typing import NamedTuple

from memcore.language import secrets
from memcore.model.calls import Call
from memcore.model.events import Noted
from memcore.model.findings import Finding, Judgement
from memcore.model.run import Tally
from memcore.store import audits, bundles, calls, catalogue, outline, usage
from memcore.store.reading import END, Trace


class LeakSource(NamedTuple):
    trace: "TraceView"
    step: int
    texts: list[str]
    """The other user's message or, for a search, the memories that they stored at that step."""


class TraceView(Trace):
    """A trace, with what is stored beside it: its audit, and its calls to a large model."""

    def lease(self) -> AbstractContextManager[object]:
        """Keeps the database open for all reads inside the block. Never call a model there."""
        return self.database.lease()

    @property
    def read_only(self) -> bool:
        return self.database.read_only

    def tally(self) -> Tally:
        return catalogue.tally_runs(self.database, [self.run.id])[self.run.id]

    def growth(self, points: int) -> list[tuple[int, int, int]]:
        """Returns (step, tokens said so far, tokens in live units) at about `points` steps, from 0 to the last."""
        rows = usage.token_growth(self, points)
        return [(0, 0, 0), *rows, (self.run.steps, *rows[-1][1:])]

    def people(self) -> list[str]:
        return outline.people(self)

    def event_steps(self) -> dict[str, list[int]]:
        return outline.event_steps(self)

    def inexact_rebuilds(self) -> dict[int, Noted]:
        return outline.inexact_rebuilds(self)

    def last_message_step(self, step: int) -> int:
        return outline.last_message_step(self, step)

    def last_used(self) -> dict[str, int]:
        return usage.last_used(self)

    def findings(self) -> list[Finding]:
        return audits.findings(self.database, self.run.id)

    def source_of(self, leak: Finding) -> LeakSource | None:
        """Where the other user said or stored what leaked. None if that user is no longer in the database."""
        if not (step := leak.other_step) or not (runs := catalogue.find_runs(self.database, [leak.other_run or ""])):
            return None
        other = TraceView(self.database, runs[0])
        if leak.question:
            return LeakSource(other, step, [unit.text for unit in other.units(step, first=step)])
        return LeakSource(other, step, [item.text for item in other.script(step, step).values()])

    def judgements(self) -> list[Judgement]:
        return audits.judgements(self.database, self.run.id)

    def judgement_counts(self) -> dict[Judgement, int]:
        """Counts that suffice for computing scores, and are much quicker to read than `judgements` on a long run."""
        return audits.tallies(self.database, [self.run.id])[self.run.id]

    def verdicts(self, judge: str) -> list[tuple[str, int, str]]:
        return audits.verdicts(self.database, self.run.id, judge)

    def secrets(self) -> set[str]:
        """The secrets in the memories that the audit flagged for holding one."""
        texts = audits.memories_with_secrets(self.database, [self.run.id])
        return {text[start:end] for text in texts for start, end, _ in secrets.find(text)}

    def calls(self, first: int = 0, last: int = END, *, with_texts: bool = False) -> list[Call]:
        return calls.of_run(self.database, self.run.id, first, last, with_texts=with_texts)

    def call(self, id: str) -> Call | None:
        """One call, with its prompt and reply."""
        return calls.whole(self.database, self.run.id, id)

    def bundle(self, *, with_views: bool = False) -> bytes:
        """The whole run as a zip of Parquet files."""
        return bundles.write(self, with_views=with_views)
