"""How often the root cause of a real wrong answer names the right stage and quotes the right words.

python -m benchmarks.causes LOCOMO.json

It replays the first sessions of three conversations, and scores the causes of the wrong or missing answers against
causes.jsonl. Fifty of them, drawn at random, were used to mend the audit. The rest were held out. A label gives the
right cause, and the sentences that may be quoted for it as a message's id and two offsets. The labels describe one
trace: after a change to the pipeline, they have to be read again.
"""

import json
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import memcore
from memcore.analysis.audit import causes, grading
from memcore.analysis.audit.evidence import Corpus
from memcore.analysis.audit.judge import Judge
from memcore.model.answers import Answer
from memcore.model.conversation import Conversation, Gold, GoldAnswer, Transcript
from memcore.model.findings import Cause
from memcore.model.record import Record
from memcore.model.snapshot import Snapshot
from memcore.model.units import Span
from memcore.services.workspace import open_trace

CONVERSATIONS, SESSIONS = ("conv-26", "conv-42", "conv-50"), range(1, 11)
LABELS = Path(__file__).with_suffix(".jsonl")


class Label(Record):
    part: Literal["drawn", "held out"]
    conversation: str
    question: str
    cause: Cause
    sentences: tuple[tuple[str, int, int], ...]

    def accepts(self, found: causes.Diagnosis) -> bool:
        """Every quote must be a right one, and there must be a quote unless the answer was never said."""
        right = [Span(message=message, start=start, end=end) for message, start, end in self.sentences]
        is_quoted = bool(found.evidence) or self.cause == "never_said"
        return found.cause == self.cause and is_quoted and all(any(map(s.overlap, right)) for s in found.evidence)


class Failure(NamedTuple):
    conversation: str
    run: Snapshot
    dialogue: Corpus
    step: int
    answer: Answer
    gold: GoldAnswer

    def diagnose(self, *, shows_citations: bool) -> causes.Diagnosis:
        gold = self.gold if shows_citations else self.gold.model_copy(update={"evidence": ()})
        return causes.diagnose(self.run, self.dialogue, self.step, self.answer, gold, ())


def stretch(whole: Transcript) -> Transcript:
    """The chosen sessions, followed by the questions whose evidence is all in them."""
    messages = tuple(message for message in whole.conversation.messages if int(message.session) in SESSIONS)
    ids = {message.id for message in messages}
    golds = {gold.question: gold for gold in whole.gold.answers if gold.evidence and ids.issuperset(gold.evidence)}
    asked = [question for question in whole.conversation.questions if question.id in golds]
    questions = tuple(question.model_copy(update={"after": messages[-1].id}) for question in asked)
    conversation = Conversation(id=whole.conversation.id, messages=messages, questions=questions)
    return Transcript(conversation=conversation, gold=Gold(answers=tuple(golds.values())))


def replayed(locomo: Path) -> Iterator[tuple[str, Snapshot]]:
    transcripts = {transcript.conversation.id: transcript for transcript in memcore.read(locomo)}
    with tempfile.TemporaryDirectory() as folder:
        workspace = memcore.Workspace(Path(folder, "traces.duckdb"))
        for name in CONVERSATIONS:
            yield name, open_trace(workspace, workspace.replay(stretch(transcripts[name])).id).snapshot()


def failures(name: str, run: Snapshot) -> Iterator[Failure]:
    dialogue = Corpus.of(run.messages.items(), (), Judge())
    golds = {gold.question: gold for gold in run.gold.answers}
    for step, question, answer in run.asked():
        [grade] = grading.grade([grading.Attempt.of(answer, golds[question.id])], dialogue.judge)
        if grade.verdict != "correct":
            yield Failure(name, run, dialogue, step, answer, golds[question.id])


def figures(failed: Sequence[Failure]) -> Iterator[dict[str, object]]:
    read = map(Label.model_validate_json, LABELS.read_text(encoding="utf-8").splitlines())
    labels = {(label.conversation, label.question): label for label in read}
    every = {(each.conversation, each.gold.question): each for each in failed}
    if differing := sorted(every.keys() ^ labels.keys()):
        print(f"Left out, since the pipeline's answers have changed since the labelling: {differing}", file=sys.stderr)
    for shows_citations in (True, False):
        for part in ("drawn", "held out"):
            keys = [key for key in every if key in labels and labels[key].part == part]
            found = {key: every[key].diagnose(shows_citations=shows_citations) for key in keys}
            missed = sorted(key for key in keys if not labels[key].accepts(found[key]))
            yield {
                "part": part,
                "shows_citations": shows_citations,
                "answers": len(keys),
                "right_cause": sum(found[key].cause == labels[key].cause for key in keys),
                "right_cause_and_evidence": len(keys) - len(missed),
                "missed": [" ".join(key) for key in missed],
            }


if __name__ == "__main__":
    for row in figures([each for name, run in replayed(Path(sys.argv[1])) for each in failures(name, run)]):
        print(json.dumps(row), flush=True)
