"""The `Space` class. docs/python.md says which of its methods are public."""

from contextlib import AbstractContextManager
from datetime import date, datetime, timedelta
from typing import get_args

from memcore.formats import moments
from memcore.formats.builder import MAX_NAME_CHARACTERS, MAX_QUESTION_CHARACTERS, ROLES
from memcore.language import referents
from memcore.memory.builtin.local import planner
from memcore.memory.builtin.pipeline import consolidation, context
from memcore.model.answers import Answer
from memcore.model.conversation import Message, Role
from memcore.model.errors import InputError
from memcore.model.events import Noted, Pinned, Removed
from memcore.model.history import ERASED, in_order
from memcore.model.record import digest
from memcore.model.run import BUDGET_RANGE, SPACE, Settings, Step
from memcore.model.text import count_tokens, well_formed
from memcore.model.units import Unit
from memcore.services.spaces import erasure, results, steps, turns
from memcore.services.spaces.results import Consolidation, Erased, Recalled, Recollection, Remembered, SessionStart
from memcore.services.spaces.turns import Connect, Turn
from memcore.store import catalogue, spaces, writing
from memcore.store.database import Database
from memcore.store.reading import Trace

MAX_TEXT_CHARACTERS = 20_000
MOST_SOURCES = 2
MAX_CLOCK_SKEW = timedelta(days=2)
Time = datetime | str | None


class Space:
    """A named, live memory that any number of programs can use at once. The first write creates it."""

    def __init__(self, database: Database, name: str, settings: Settings, connect: Connect) -> None:
        self.name = _checked(name, "space's name", MAX_NAME_CHARACTERS)
        self._database, self._settings, self._connect = database, settings, connect

    @property
    def run(self) -> str | None:
        """The id of the space's run, or None before the first write."""
        position = spaces.find(self._database, self.name)
        return position.run if position else None

    def remember(
        self,
        text: str,
        speaker: str,
        *,
        time: Time = None,
        role: str | None = None,
        pin: bool = False,
        key: str | None = None,
    ) -> Remembered:
        """Stores what the text says, before it returns. A second call with the same `key` stores nothing more."""
        text, speaker = _checked(text, "text", MAX_TEXT_CHARACTERS), _checked(speaker, "speaker", MAX_NAME_CHARACTERS)
        at, id = _moment(time), key and f"key-{digest(_checked(key, 'key', MAX_NAME_CHARACTERS))}"
        fields = {"speaker": speaker, "role": _role(role, speaker), "text": text, "at": at}
        with self._turn(creates=True) as turn:
            if id and (known := turn.trace.messages([id]).get(id)):
                number, message = known
                if (message.text, message.speaker) != (text, speaker):
                    raise InputError(f'The key "{key}" was used for another text. Give a new key, or none.')
                events = turn.trace.events(number, number)[number]
            else:
                steps.ensure_session(turn, at)
                number, session = turn.next_step, str(turn.position.session)
                message = Message.model_validate(fields | {"id": id or f"m{number}", "session": session})
                events = list(steps.say(turn, message, pin).events)
            return Remembered(step=number, changes=list(results.changes(events, turn.memory.text_of, text)))

    def recall(
        self, query: str, *, speaker: str | None = None, budget: int | None = None, time: Time = None
    ) -> Recalled:
        """Finds the units relevant to a query, within the token budget. "I" means `speaker`, or the last speaker."""
        if not self.run:
            _checked_query(query, budget, time, self._settings)
            return Recalled(context="", tokens=0, units=[])
        with self._turn() as turn:
            answer = _search(turn, query, speaker, budget, time, with_answer=False)
            units = [_unit(turn, each.version) for each in answer.candidates if each.fate == "in_context"]
            with self._database.lease():
                turn.save()
                said = turn.trace.messages({span.message for unit in units for span in unit.sources[-MOST_SOURCES:]})
        found = [
            Recollection(unit=u.id, text=u.text, sources=results.quotes(u.sources[-MOST_SOURCES:], said)) for u in units
        ]
        return Recalled(context=answer.context, tokens=count_tokens(answer.context), units=found)

    def ask(self, question: str, *, speaker: str | None = None) -> Answer:
        """Searches as `recall` does, and then answers the question from the units found."""
        with self._turn() as turn:
            return _search(turn, question, speaker, None, None, with_answer=True)

    def ask_once(self, question: str, speaker: str, key: str) -> Answer:
        """Like `ask`, but a second call with the same `key` returns the recorded answer."""
        id = f"key-{digest(key)}"
        with self._turn() as turn:
            known = turn.trace.answers().get(id)
            return known or _search(turn, question, speaker, None, None, with_answer=True, id=id)

    def start_session(self, *, budget: int | None = None, time: Time = None) -> SessionStart:
        """Starts a session. Its context has pinned units first, then lasting facts, then the rest by importance."""
        at = _moment(time)
        with self._turn(creates=True) as turn:
            budget, memory = _budget(budget, turn.settings), turn.memory
            if recovered := turn.position.in_session:
                steps.end_session(turn, "Nobody ended the session before the next began.")
            steps.ensure_session(turn, at)
            with turn.log_step(at) as step:
                step.record(Noted(reason=f"Session {turn.position.session} began."))

            def rank(unit: Unit) -> tuple[bool, bool, float]:
                importance = memory.importance.of(unit, at.date(), turn.settings.half_life)
                return (
                    memory.importance.standing(unit.id).pinned,
                    turn.engine.consolidator.is_lasting(unit.version.fact),
                    importance,
                )

            least_first = sorted(memory.live(), key=rank)
            text = context.render(context.fit(least_first[: -budget - 1 : -1], budget, dated=False), dated=False)
            return SessionStart(
                session=turn.position.session, context=text, tokens=count_tokens(text), recovered=recovered
            )

    def end_session(self) -> Consolidation:
        """Consolidates, unless the space's settings say not to. With no session open, it does nothing."""
        with self._turn() as turn:
            before = len(turn.memory.live())
            step = steps.end_session(turn, "The session ended.") if turn.position.in_session else None
            return _consolidation_result(turn, before, step)

    def consolidate(self, *, preview: bool = False) -> Consolidation:
        with self._turn() as turn:
            before = len(turn.memory.live())
            if preview:
                return steps.preview(turn.memory, turn.settings, turn.time.date() if turn.time else None)
            with turn.log_step() as step:
                consolidation.run(step, turn.settings)
            return _consolidation_result(turn, before, turn.steps[-1])

    def pin(self, unit: str, *, pinned: bool = True) -> None:
        """A pinned unit does not fade, and is never pruned. It can still be replaced by a later fact."""
        with self._turn() as turn:
            version = _live(turn, unit).id
            with turn.log_step() as step:
                step.record(Pinned(version=version, pinned=pinned))

    def forget(self, unit: str) -> None:
        """Takes a unit out of memory. Its text stays in the trace, so that `restore` can undo this."""
        with self._turn() as turn:
            version = _live(turn, unit).id
            with turn.log_step() as step:
                step.record(Removed(version=version))

    def restore(self, unit: str) -> str:
        """Brings back a unit that was pruned or forgotten, and returns its new id."""
        with self._turn() as turn:
            gone = _unit(turn, unit)
            if gone.status != "pruned" or gone.text == ERASED or _unit(turn, gone.version.unit) != gone:
                raise InputError(f"{gone.id} cannot be restored: it is not a pruned or forgotten unit's last version.")
            attribute = gone.version.fact.attribute
            for rival in turn.memory.live():
                if attribute and rival.version.fact.attribute == attribute:
                    raise InputError(f'{rival.id} has taken its place: "{rival.text}" Forget that first.')
            with turn.log_step() as step:
                step.restore(gone)
            return step.versions[0].id

    def erase_person(self, name: str) -> Erased:
        """Permanently erases a person's messages, each sentence and unit that names them, and the space's forks."""
        name = _checked(name, "person's name", MAX_NAME_CHARACTERS)
        with self._turn() as turn:
            trace = Trace(self._database, catalogue.find_run(self._database, turn.position.run))
            redaction = erasure.of_person(trace, name)
            if not (redaction.script or redaction.versions):
                raise InputError(
                    f'Nothing in the space "{self.name}" names "{name}". Unless they were erased, check the spelling.'
                )
            with turn.log_step() as step:
                step.record(Noted(reason="A person was erased."))
                step.record(*(Removed(version=id) for id in redaction.versions if turn.memory.is_live(id)))
            with self._database.erasing():
                turn.save()
                spaces.redact(self._database, turn.position.run, redaction, self._forks())
        turns.clear_cache()
        return Erased(
            messages=sum(isinstance(item, Message) for item in redaction.script.values()), units=len(redaction.versions)
        )

    def erase(self) -> Erased:
        """Permanently erases the whole space, with its forks and its labels."""
        if not self.run and (forks := self._forks()):  # its own run was deleted
            writing.erase_runs(self._database, forks)
            return Erased(messages=0, units=0)
        with self._turn() as turn:
            with self._database.lease():
                [tally], units = catalogue.tally_runs(self._database, [turn.position.run]).values(), turn.trace.briefs()
            writing.erase_runs(self._database, [turn.position.run, *self._forks()])
        turns.clear_cache()
        return Erased(messages=tally.messages, units=len(units))

    def _turn(self, *, creates: bool = False) -> AbstractContextManager[Turn]:
        return turns.take(self._database, self.name, self._connect, self._settings if creates else None)

    def _forks(self) -> list[str]:
        """Lists this space's forks, even those of a deleted run of it, but not an imported namesake's."""
        runs = [r for r in catalogue.runs_named(self._database, self.name) if r.format == SPACE]
        imported = {run.id for run in runs if not (run.fork or run.space)}
        return [run.id for run in runs if run.fork and run.fork.root not in imported]


def _checked_query(query: str, budget: int | None, time: Time, settings: Settings) -> tuple[str, int, date]:
    return _checked(query, "query", MAX_QUESTION_CHARACTERS), _budget(budget, settings), _moment(time).date()


def _search(
    turn: Turn, query: str, speaker: str | None, budget: int | None, time: Time, *, with_answer: bool, id: str = ""
) -> Answer:
    query, budget, today = _checked_query(query, budget, time, turn.settings)
    if not turn.recent:
        raise InputError("Nothing has been remembered in this space yet.")
    if asker := speaker or turn.last_speaker:
        query = planner.asked_by(referents.short_name(asker, {asker, *turn.memory.symbols.speakers}), query)
    return steps.ask(turn, query, budget, today, with_answer=with_answer, id=id)


def _consolidation_result(turn: Turn, before: int, step: Step | None) -> Consolidation:
    changes = list(results.changes(step.events if step else (), turn.memory.text_of))
    return Consolidation(live_before=before, live_after=len(turn.memory.live()), changes=changes)


def _unit(turn: Turn, id: str) -> Unit:
    if not (unit := turn.memory.get(id)):
        raise InputError(f'There is no unit "{id}" in this space. An id looks like u3.2, and recall gives them.')
    return unit


def _live(turn: Turn, id: str) -> Unit:
    if ending := (unit := _unit(turn, id)).ending:
        raise InputError(
            f"{unit.id} is {ending.status} already." + f" In its place is {ending.successor}." * bool(ending.successor)
        )
    return unit


def _checked(text: str, what: str, most: int) -> str:
    if not 0 < len(text := well_formed(text).strip()) <= most:
        raise InputError(f"The {what} must have from 1 to {most:,} characters.")
    return text


def _budget(budget: int | None, settings: Settings) -> int:
    if budget is not None and not BUDGET_RANGE[0] <= budget <= BUDGET_RANGE[1]:
        raise InputError(f"The budget must be from {BUDGET_RANGE[0]} to {BUDGET_RANGE[1]:,} tokens.")
    return budget or settings.budget


def _role(role: str | None, speaker: str) -> str:
    if role not in (None, *(roles := [each for each in get_args(Role) if each != "log"])):
        raise InputError(f'The role must be one of {", ".join(roles)}. Any person is a "user".')
    return role or ROLES.get(speaker.lower(), "user")


def _moment(time: Time) -> datetime:
    now = datetime.now().astimezone()
    try:
        at = (moments.parse(time, None) if isinstance(time, str) else time) if time else now
        is_in_future = in_order(at) > in_order(now + MAX_CLOCK_SKEW)
    except (ValueError, OverflowError, OSError):
        raise InputError(f'"{time}" is not a time that can be read. Write it like 2025-03-14T09:30:00.') from None
    if is_in_future:  # one wrong year would make every other unit fade
        raise InputError(f"{at:%Y-%m-%d} is in the future: today is {now:%Y-%m-%d}. Give the time when it was said.")
    return at
