"""Opens a project's runs for some conversations. A conversation that has grown lengthens its user's run."""

from collections.abc import Sequence
from typing import NamedTuple

from memcore.model.conversation import Gold, Message, Question, Transcript
from memcore.model.record import digest
from memcore.model.run import Run, Settings
from memcore.model.snapshot import Snapshot
from memcore.services.projects import repeats
from memcore.store import catalogue, growing, writing
from memcore.store.database import Database
from memcore.store.writing import NewRun, Script

USERS_AT_ONCE = 200


class _Addition(NamedTuple):
    script: Script
    gold: Gold


def open_runs(database: Database, project: str, transcripts: Sequence[Transcript], settings: Settings) -> list[str]:
    """Returns the id of each transcript's run. Its new steps are still to be made."""
    with database.transaction():
        parts = (transcripts[start : start + USERS_AT_ONCE] for start in range(0, len(transcripts), USERS_AT_ONCE))
        return [id for some in parts for id in _open(database, project, some, settings)]


def _open(database: Database, project: str, transcripts: Sequence[Transcript], settings: Settings) -> list[str]:
    of_users = catalogue.runs_of_users(database, project, (each.conversation.id for each in transcripts))
    current = {user: run for user, runs in of_users.items() if (run := _to_extend(runs, settings))}
    stored = growing.snapshots(database, current.values())
    ids, new, added = [], [], dict[str, _Addition]()
    for transcript in transcripts:
        run = current.pop(transcript.conversation.id, None)
        if run and (addition := _addition(stored[run.id], transcript)):
            added[run.id] = addition
            ids.append(run.id)
        else:
            ids.append(id := digest(project, NewRun.of(transcript, settings).id))
            new.append(NewRun(id, id, transcript, settings, project))
    with database.transaction() as connection:
        writing.create_runs(connection, new)
        scripts = {id: each.script for id, each in added.items() if each.script}
        growing.add_scripts(database, scripts, {id: each.gold for id, each in added.items() if each.gold != Gold()})
    return ids


def _to_extend(runs: Sequence[Run], settings: Settings) -> Run | None:
    replayed = (run for run in runs if run.is_driven or not (run.is_imported or run.space))
    return next((run for run in replayed if run.settings == settings), None)


def _addition(stored: Snapshot, transcript: Transcript) -> _Addition | None:
    """Returns None if the transcript is not the stored conversation, grown."""
    old, conversation = list(stored.messages.values()), transcript.conversation
    if (repeated := repeats.of_messages(old, conversation.messages)).is_rewrite:
        return None
    message_ids = {conversation.messages[new].id: old[position].id for new, position in repeated.places.items()}
    asked = {(item.after, item.text): item.id for item in stored.script.values() if isinstance(item, Question)}
    question_ids: dict[str, str] = {}
    script: dict[int, Message | Question] = {}
    taken, last_message = {item.id for item in stored.script.values()}, old[-1].id
    for item in conversation.script():
        step = len(stored.script) + len(script) + 1
        id = f"{item.id}@{step}" if item.id in taken else item.id
        if isinstance(item, Message):
            if item.id not in message_ids:
                last_message = message_ids[item.id] = id
                script[step] = item.model_copy(update={"id": id})
        elif known := asked.get((message_ids[item.after], item.text)):
            question_ids[item.id] = known
        elif message_ids[item.after] == last_message:
            question_ids[item.id] = id
            script[step] = item.model_copy(update={"id": id, "after": last_message})
        else:
            return None  # a step cannot be put between two stored ones
    answers = (
        answer.model_copy(
            update={
                "question": question_ids[answer.question],
                "evidence": tuple(message_ids.get(id, id) for id in answer.evidence),
            }
        )
        for answer in transcript.gold.answers
    )
    return _Addition(script, Gold(answers=tuple(answers), memories=transcript.gold.memories).without(stored.gold))
