"""Storing what files hold, all of it or none."""

from dataclasses import dataclass

from memcore.analysis.review import exchange
from memcore.formats.systems import halumem_results
from memcore.memory.external.assembly import Assembler
from memcore.model.conversation import Conversation, Message, Question, Transcript
from memcore.model.history import History
from memcore.model.record import digest
from memcore.model.run import Origin, Step
from memcore.model.snapshot import Snapshot
from memcore.services.importing import verdicts
from memcore.services.importing.survey import Contents
from memcore.store import audits, bundles, catalogue, imports, labels
from memcore.store.database import Database
from memcore.store.reading import Trace


@dataclass(frozen=True)
class Stored:
    runs: list[str]
    judged: set[str]
    """The runs that need no audit: they came with verdicts, or from an export."""
    new_labels: int


def store(database: Database, contents: Contents) -> Stored:
    """Anything that is already stored is left unchanged."""
    built = {_run_id(history): _build(history, contents.skipped) for history in contents.histories}
    with database.transaction():
        for run, parts in built.items():
            imports.add(database, run, *parts)
        new_labels = sum(bundles.add(database, bundle) for bundle in contents.bundles)
        exported = [bundle.run for bundle in contents.bundles]
        candidates = _snapshots(database, first=list(built)) if contents.verdicts else {}
        judged = []
        for each in contents.verdicts:
            run, audit = verdicts.attach(each, candidates)
            audits.save(database, run, audit)
            judged.append(run)
        given = exchange.with_ids(contents.labels, labels.current(database, {label.item for label in contents.labels}))
        return Stored(
            list(dict.fromkeys([*built, *exported, *judged])),
            {*judged, *exported},
            new_labels + labels.add(database, given),
        )


def _run_id(history: History) -> str:
    """The id leaves out the system's name, which may come from the file's name."""
    return digest(history.model_dump_json(exclude={"system"}, exclude_defaults=True))


def _build(history: History, skipped: tuple[str, ...]) -> tuple[Transcript, Origin, list[Step]]:
    assembler = Assembler()
    drafts = assembler.take(history.entries)
    conversation = Conversation(
        id=history.name,
        messages=tuple(draft.item for draft in drafts if isinstance(draft.item, Message)),
        questions=tuple(draft.item for draft in drafts if isinstance(draft.item, Question)),
    )
    origin = Origin(system=history.system, format=history.format, has_dialogue=assembler.has_dialogue, skipped=skipped)
    transcript = Transcript(conversation=conversation, gold=history.gold, format=history.format)
    return transcript, origin, [draft.finish() for draft in drafts]


def _snapshots(database: Database, first: list[str]) -> dict[str, Snapshot]:
    runs = [run for run in catalogue.list_runs(database) if run.origin and run.origin.format == halumem_results.FORMAT]
    return {run.id: Trace(database, run).snapshot() for run in [run for run in runs if run.id in first] or runs}
