"""Assembles histories into steps, and writes them for many runs at once. Files and live events both come this way."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from memcore.formats.systems.owners import ONLY_DIALOGUE
from memcore.memory.external.assembly import Assembler
from memcore.memory.steps import StepDraft
from memcore.model.conversation import Conversation, Gold, Message, Question, Transcript
from memcore.model.history import History, Lookup, Operation
from memcore.model.record import digest
from memcore.model.run import Origin, Run, Settings
from memcore.store import growing, writing
from memcore.store.database import Database
from memcore.store.growing import Growth
from memcore.store.writing import NewRun, Script


def run_id(history: History) -> str:
    """The id leaves out the system's name, which may come from the file's name."""
    return digest(history.model_dump_json(exclude={"system"}, exclude_defaults=True))


def digest_of(record: Operation | Lookup) -> str:
    """It leaves out the ids of messages and questions, which a file may number afresh."""
    return digest(record.model_dump_json(exclude={"sources" if isinstance(record, Operation) else "id"}))


@dataclass
class Batch:
    project: str
    skipped: tuple[str, ...] = ()
    is_live: bool = False
    _new: list[NewRun] = field(default_factory=list)
    _scripts: dict[str, Script] = field(default_factory=dict)
    _gold: dict[str, Gold] = field(default_factory=dict)
    _growth: dict[str, Growth] = field(default_factory=dict)

    def create(self, id: str, history: History, *, can_grow: bool) -> Assembler:
        """Adds a new run. If one with that id is stored by the time of writing, it is left as it is."""
        assembler = Assembler()
        origin = Origin(system=history.system, format=history.format, has_dialogue=False)
        items = [draft.item for draft in self._assemble(id, origin, assembler, history, is_new=True)]
        conversation = Conversation(
            id=history.name,
            messages=tuple(item for item in items if isinstance(item, Message)),
            questions=tuple(item for item in items if isinstance(item, Question)),
        )
        transcript = Transcript(conversation=conversation, gold=history.gold, format=history.format)
        self._new.append(NewRun(id, id if can_grow else transcript.key(), transcript, Settings(), self.project))
        return assembler

    def extend(self, run: Run, assembler: Assembler, history: History) -> None:
        """`assembler` must stand at the run's last step."""
        assert run.origin
        drafts = self._assemble(run.id, run.origin, assembler, history, is_new=False)
        self._scripts[run.id] = {draft.number: draft.item for draft in drafts}
        self._gold[run.id] = history.gold

    def write(self, database: Database) -> None:
        with database.transaction() as connection:
            created = writing.create_runs(connection, self._new)
            if self._scripts:
                growing.add_scripts(database, self._scripts, self._gold)
            wanted = created | self._scripts.keys()
            growing.add_steps(database, {id: growth for id, growth in self._growth.items() if id in wanted})

    def _assemble(
        self, id: str, origin: Origin, assembler: Assembler, history: History, *, is_new: bool
    ) -> Sequence[StepDraft]:
        drafts = assembler.take(history.entries)
        now = {"has_dialogue": assembler.has_dialogue, "live": origin.live or self.is_live}
        system = history.system if origin.system == ONLY_DIALOGUE else origin.system
        updated = origin.model_copy(update=now | {"system": system, "skipped": self.skipped or origin.skipped})
        self._growth[id] = Growth(
            None if not is_new and updated == origin else updated,
            [draft.finish() for draft in drafts],
            [digest_of(entry) for entry in history.entries if not isinstance(entry, Message)],
        )
        return drafts
