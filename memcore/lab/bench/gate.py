"""What a gate threshold saves, and what it costs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from memcore.lab.bench.answers import stored_share
from memcore.language import words
from memcore.memory.builtin.local import local_engine
from memcore.memory.builtin.pipeline import runner
from memcore.model.conversation import Transcript
from memcore.model.run import Settings
from memcore.model.snapshot import Snapshot
from memcore.model.text import count_tokens

THRESHOLDS = (0.0, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8)


def measure(transcripts: Sequence[Transcript], settings: Settings) -> dict[str, object]:
    runs = [_built(transcript, settings) for transcript in transcripts]
    said = kept = evidence = lost = 0
    for run in runs:
        texts = {message.id: message.text for message in run.messages.values() if message.role == "user"}
        passed: dict[str, str] = defaultdict(str)
        for span in {span for unit in run.extracted() for span in unit.sources if span.message in texts}:
            passed[span.message] += f" {texts[span.message][span.start : span.end]}"
        said += sum(map(count_tokens, texts.values()))
        kept += sum(map(count_tokens, passed.values()))
        for gold, ids in _gold_with_sources(run):
            there = words.term_set(gold).intersection(term for id in ids for term in words.terms(texts.get(id, "")))
            evidence += len(there)
            lost += len(there.difference(term for id in ids for term in words.terms(passed[id])))
    return {
        "gate": settings.gate,
        "text_dropped": round(1 - kept / (said or 1), 3),
        "evidence_lost": round(lost / evidence, 3) if evidence else None,
        "stored_share": stored_share(runs),
    }


def _built(transcript: Transcript, settings: Settings) -> Snapshot:
    conversation = transcript.conversation.model_copy(update={"questions": ()})
    steps = list(runner.run(conversation, settings, local_engine(settings)))
    return Snapshot.of(transcript.model_copy(update={"conversation": conversation}), steps)


def _gold_with_sources(run: Snapshot) -> Iterator[tuple[str, Sequence[str]]]:
    """Gold answers with the messages that they cite or, if none cites any, gold memories with their sessions."""
    if cited := [(gold.answer, gold.evidence) for gold in run.gold.answers if gold.answer and gold.evidence]:
        yield from cited
        return
    for memory in run.gold.memories:
        if not memory.must_not_store:
            yield memory.text, [m.id for m in run.messages.values() if memory.session in (None, m.session)]
