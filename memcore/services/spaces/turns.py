"""One process's turn at a space.

Each process keeps the space's memory and indexes. It takes a lock, reads the steps that others have added, makes its
own, and stores them in one transaction before it replies. The database itself is held only for the reading and the
storing, so a slow model keeps other spaces' writers waiting, but never a reader.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from filelock import FileLock, Timeout

from memcore.inference.llm.client import Client
from memcore.language.words import terms
from memcore.memory.builtin.choice import engine_for
from memcore.memory.builtin.pipeline.making import StepMaker
from memcore.memory.builtin.pipeline.memory import Memory
from memcore.memory.builtin.pipeline.protocols import Engine
from memcore.memory.builtin.pipeline.runner import EARLIER_MESSAGES
from memcore.memory.steps import StepDraft
from memcore.model.conversation import Message, Question
from memcore.model.errors import DatabaseError, InputError
from memcore.model.history import ERASED
from memcore.model.run import Run, Settings, Step
from memcore.store import catalogue, spaces
from memcore.store.database import Database
from memcore.store.reading import Trace
from memcore.store.spaces import Position

LOCK_TIMEOUT_SECONDS = 300
"""The wait is long because the process with the lock may be downloading a model."""
MAX_CACHED_TURNS = 8
Connect = Callable[[Run], Callable[[], Client]]


@dataclass
class Turn:
    trace: Trace
    engine: Engine
    position: Position
    memory: Memory = field(default_factory=lambda: Memory(terms))
    recent: list[Message] = field(default_factory=list)
    script: dict[int, Message | Question] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)
    """`script` and `steps` hold only what has not been stored yet."""

    @property
    def settings(self) -> Settings:
        return self.trace.run.settings

    @property
    def next_step(self) -> int:
        return self.position.steps + 1

    @property
    def time(self) -> datetime | None:
        """The time of the last message, which may be long before now."""
        return self.recent[-1].at if self.recent else None

    @property
    def last_speaker(self) -> str | None:
        people = [message.speaker for message in self.recent if message.role == "user" and message.speaker != ERASED]
        return people[-1] if people else next(iter(self.memory.symbols.people), None)

    def update_position(self, **changes: object) -> None:
        self.position = self.position.model_copy(update=changes)

    def add(self, draft: StepDraft) -> Step:
        self.script[draft.number] = draft.item
        self.steps.append(step := draft.finish())
        self.update_position(steps=step.number)
        if isinstance(draft.item, Message):
            self.recent = [*self.recent, draft.item][-EARLIER_MESSAGES:]
        return step

    @contextmanager
    def log_step(self, at: datetime | None = None) -> Iterator[StepMaker]:
        """Yields a step that has events but no dialogue, and adds it to the turn afterwards."""
        session, at = str(self.position.session), at or self.time
        message = Message(id=f"log{self.next_step}", speaker="Log", role="log", text="", session=session, at=at)
        yield (step := StepMaker(self.engine, self.memory, self.next_step, message))
        self.add(step)

    def save(self) -> None:
        if self.steps:
            spaces.extend(self.trace.database, self.position, self.script, self.steps)
            self.script, self.steps = {}, []

    def catch_up(self, position: Position) -> None:
        if (first := self.next_step) <= position.steps:
            self.trace = trace = Trace(self.trace.database, catalogue.find_run(self.trace.database, position.run))
            for unit, embedding in trace.embedded_units(position.steps, first):
                self.memory.add(unit.version, embedding)
            for ending in spaces.endings_since(trace.database, trace.run.id, first):
                self.memory.end(ending)
            for step in trace.importance_events(first):
                self.memory.importance.observe(*step)
            self.recent = trace.last_messages(EARLIER_MESSAGES)
        self.position = position


_cached_turns: dict[tuple[str, str, int], Turn] = {}


@contextmanager
def take(database: Database, name: str, connect: Connect, new: Settings | None) -> Iterator[Turn]:
    """Locks the space and yields a turn. A missing space is created with the settings `new`, or else is an error."""
    if database.read_only:
        raise InputError("This MemLens is read-only, and every use of a space is recorded in it.")
    with _locked(database):
        with database.lease():
            position = spaces.find(database, name) or (spaces.create(database, name, new) if new else None)
            if not position:
                raise InputError(f'There is no space "{name}". Remembering something makes one.')
            # The turn goes back into the cache only on success, since a failure may leave it ahead of the file.
            turn = _cached_turns.pop(key := (str(database.path), position.run, position.erasures), None)
            if not turn or turn.position.steps > position.steps:
                run = catalogue.find_run(database, position.run)
                turn = Turn(
                    Trace(database, run), engine_for(run.settings, connect(run)), Position(name=name, run=run.id)
                )
            turn.catch_up(position)
        try:
            yield turn
        except InputError:  # these are raised before anything changes
            _cache(key, turn)
            raise
        turn.save()
        _cache(key, turn)


@contextmanager
def _locked(database: Database) -> Iterator[None]:
    try:
        database.path.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(database.path.with_name(f"{database.path.name}.spaces.lock"))
        lock.acquire(timeout=LOCK_TIMEOUT_SECONDS, poll_interval=0.005)
    except Timeout:
        raise DatabaseError(f"Another program has been busy with the spaces in {database.path} for minutes.") from None
    except OSError as error:
        raise DatabaseError(f"Cannot write to {database.path.parent}: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


def clear_cache() -> None:
    """Drops the cached turns, so that erased text leaves this process's memory too."""
    _cached_turns.clear()


def _cache(key: tuple[str, str, int], turn: Turn) -> None:
    if not turn.steps:
        _cached_turns[key] = turn
    for old in list(_cached_turns)[:-MAX_CACHED_TURNS]:
        _cached_turns.pop(old, None)
