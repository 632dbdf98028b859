"""One of the two runs, read once."""

from collections.abc import Sequence
from dataclasses import dataclass

from memcore.model.findings import Judgement
from memcore.model.run import Run
from memcore.model.snapshot import Snapshot
from memcore.store import audits, calls
from memcore.store.reading import Trace


@dataclass(frozen=True)
class Side:
    run: Run
    whole: Snapshot
    judgements: Sequence[Judgement]
    model_tokens: int
    """Of its calls to a large model, cached or not."""

    @classmethod
    def of(cls, trace: Trace) -> "Side":
        with trace.database.lease():
            made = calls.of_run(trace.database, trace.run.id)
            tokens = sum(call.prompt_tokens + call.reply_tokens for call in made)
            return cls(trace.run, trace.snapshot(), audits.judgements(trace.database, trace.run.id), tokens)

    @property
    def judges(self) -> set[str]:
        return {judgement.judge for judgement in self.judgements}
