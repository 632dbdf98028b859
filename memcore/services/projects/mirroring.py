"""Copies users' dialogue and gold into the project of an experiment's arm, and keeps the copies up to date."""

from collections.abc import Sequence

from memcore.analysis.review import cases, gold
from memcore.model.conversation import Conversation, Gold, Message, Question, Transcript
from memcore.model.history import UNRECORDED
from memcore.model.record import digest
from memcore.model.run import Settings
from memcore.store import arms, catalogue, growing, writing
from memcore.store.database import Database
from memcore.store.reading import Trace
from memcore.store.writing import NewRun, Script


def transcript_of(trace: Trace) -> Transcript | None:
    """What was said and asked in a run, with its gold and its settled labels as gold. None if nothing was said.

    A question that came before the first message is left out, since there is no memory yet to answer it from.
    """
    messages, questions = list[Message](), list[Question]()
    for item in trace.script().values():
        if isinstance(item, Message):
            if item.role != "log":
                messages.append(item)
        elif messages and item.text.strip() not in ("", UNRECORDED):
            questions.append(item.model_copy(update={"after": messages[-1].id}))
    if not messages:
        return None
    labelled = cases.of_run(trace)
    whole = gold.from_labels(trace.snapshot(), labelled) if labelled else trace.gold()
    asked = {question.id for question in questions}
    answers = tuple(answer for answer in whole.answers if answer.question in asked)
    conversation = Conversation(id=trace.run.conversation, messages=tuple(messages), questions=tuple(questions))
    return Transcript(conversation=conversation, gold=Gold(answers=answers, memories=whole.memories))


def mirror(database: Database, project: str, transcripts: Sequence[Transcript], settings: Settings) -> list[str]:
    """Returns each user's run in the project. It is extended if the dialogue has grown, and new if that was changed."""
    users = (transcript.conversation.id for transcript in transcripts)
    newest = {user: runs[0] for user, runs in catalogue.runs_of_users(database, project, users).items()}
    stored = growing.snapshots(database, newest.values())
    ids, new, added, regraded = [], [], dict[str, Script](), dict[str, Gold]()
    for transcript in transcripts:
        run = newest.get(transcript.conversation.id)
        script = dict(enumerate(transcript.conversation.script(), 1))
        if run and all(script.get(step) == item for step, item in stored[run.id].script.items()):
            ids.append(run.id)
            added[run.id] = {step: item for step, item in script.items() if step > run.total_steps}
            if transcript.gold != stored[run.id].gold:
                regraded[run.id] = transcript.gold
        else:
            ids.append(id := digest(project, NewRun.of(transcript, settings).id, run.id if run else "arm"))
            new.append(NewRun(id, id, transcript, settings, project))
    with database.transaction() as connection:
        writing.create_runs(connection, new)
        growing.add_scripts(database, added, {})
        arms.replace_gold(database, regraded)
    return ids
