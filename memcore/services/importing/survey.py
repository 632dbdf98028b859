"""Reads what some files hold, and applies the user's choices. Nothing here writes to the database."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from types import ModuleType

from memcore import formats
from memcore.analysis.review import exchange
from memcore.formats import choices, fields, memory_files, sqlite, tables, traces
from memcore.formats.choices import Cast
from memcore.formats.context import Context, listed
from memcore.formats.hints import NO_HINT, Hint
from memcore.formats.sources import Source
from memcore.formats.systems import events, halumem_verdicts, langgraph
from memcore.formats.systems.halumem_verdicts import Verdicts
from memcore.formats.systems.log import Dump
from memcore.formats.systems.owners import ONLY_DIALOGUE
from memcore.model.conversation import Message, Transcript
from memcore.model.errors import InputError
from memcore.model.findings import other_judge
from memcore.model.history import History, Lookup, Operation
from memcore.model.labels import Label
from memcore.store import bundles
from memcore.store.bundles import Bundle


@dataclass(frozen=True)
class Choices:
    picks: Sequence[str] = ()
    cast: Cast = field(default_factory=Cast)
    as_sessions: str | None = None
    """If set, the chats are joined into one conversation with this name."""
    system: str | None = None
    judge: str | None = None


@dataclass(frozen=True)
class Contents:
    transcripts: Sequence[Transcript] = ()
    histories: Sequence[History] = ()
    verdicts: Sequence[Verdicts] = ()
    labels: Sequence[Label] = ()
    skipped: tuple[str, ...] = ()
    bundles: Sequence[Bundle] = ()
    notes: tuple[str, ...] = ()

    @property
    def is_for_replay(self) -> bool:
        return not (self.histories or self.verdicts or self.labels or self.bundles)

    @property
    def names(self) -> list[str]:
        """What can be picked: the conversations or, if there are none, the users of another system."""
        return [each.conversation.id for each in self.transcripts] or [history.name for history in self.histories]

    @property
    def messages(self) -> list[Message]:
        said = [message for each in self.transcripts for message in each.conversation.messages]
        return said + [message for history in self.histories for message in history.messages]

    @property
    def memories(self) -> list[str]:
        return [e.text for history in self.histories for e in history.entries if isinstance(e, Operation) and e.text]

    def chosen(self, wanted: Choices) -> "Contents":
        picked = choices.pick(self.names, wanted.picks)
        wanted.cast.check(dict.fromkeys(message.speaker for message in self.messages))
        transcripts = [wanted.cast.recast(self.transcripts[i]) for i in picked if self.transcripts]
        if wanted.as_sessions and transcripts:
            transcripts = [choices.as_sessions(transcripts, wanted.as_sessions)]
        histories = self.histories if transcripts else [self.histories[i] for i in picked]
        histories = [_recast(history, wanted) for history in histories]
        verdicts = [replace(each, judge=other_judge(wanted.judge or each.judge)) for each in self.verdicts]
        skipped = self.skipped
        if histories and transcripts:
            asked = {entry.query for history in histories for entry in history.entries if isinstance(entry, Lookup)}
            questions = [question for each in transcripts for question in each.conversation.questions]
            if unasked := sum(question.text not in asked for question in questions):
                skipped += (f"The transcript's questions, which that system was not asked: {unasked:,}",)
            histories, transcripts = _with_dialogues(histories, transcripts), []
        return replace(self, transcripts=transcripts, histories=histories, verdicts=verdicts, skipped=skipped)


def of_conversations(source: Source, context: Context, hint: Hint = NO_HINT) -> Contents:
    """Reads only a file's dialogue, for `replay`."""
    if source.is_file and bundles.recognises(source.head):
        raise InputError(f'{source.name}: this is an exported run. Use "memlens import".')
    try:
        return context.run(lambda tried: _with_notes(Contents(formats.read_source(source, tried, hint)), tried))
    except InputError:
        if not hint.is_chat and (format := _format_of_memories(source)):
            raise InputError(f'{source.name}: these are memories ({format}). Use "memlens import".') from None
        raise


def of_files(sources: Sequence[Source], context: Context, hint: Hint = NO_HINT) -> Contents:
    """Reads files of any kind. The hint applies only to the last file."""
    return context.run(lambda tried: _with_notes(_read(sources, tried, hint), tried))


def field_names(source: Source) -> list[str]:
    """Lists the fields that a hint could name."""
    if source.is_archive or not source.has_records:
        return tables.columns(source) if source.is_file and tables.is_table(source) else []
    first_two = list(islice(source.records(Context()), 2))
    is_keyed = len(first_two) == 1 and fields.is_keyed(first_two[0])
    records = fields.unwrapped(first_two) if is_keyed else first_two
    return fields.paths(records[0]) if records else []


def _with_notes(contents: Contents, context: Context) -> Contents:
    return replace(contents, skipped=context.skipped, notes=context.notes)


def _format_of_memories(source: Source) -> str | None:
    with suppress(InputError):
        if not source.is_archive and memory_files.recognises(source):
            return next((each.format for each in of_files([source], Context()).histories if not each.messages), None)
    return None


def _read(sources: Sequence[Source], context: Context, hint: Hint) -> Contents:
    transcripts, histories, labels = list[Transcript](), list[History](), list[Label]()
    exported, logs, of_spans = list[Bundle](), list[Source](), list[Source]()
    dumps: dict[ModuleType, list[Dump]] = defaultdict(list)
    for source, own_hint in zip(sources, [*[NO_HINT] * (len(sources) - 1), hint], strict=False):
        if source.is_file and bundles.recognises(source.head):
            exported.append(bundles.read(source.content(), source.name))
            continue
        formats.note_encoding(source, context)
        if own_hint.is_chat or source.is_archive:
            transcripts += formats.read_source(source, context, own_hint)
        elif sqlite.recognises(source):
            histories += memory_files.of_database(source, context)
        elif not own_hint.fields and traces.recognises(source):
            of_spans.append(source)
        elif own_hint.fields or (own_hint.is_memories and not source.has_records):
            histories += memory_files.as_list(source, context, own_hint.fields)
        elif exchange.recognises(source):
            labels += exchange.read(source)
        elif source.has_records and langgraph in dumps and not any(source.records(Context())):  # the store was emptied
            dumps[langgraph].append(Dump(source.stem, []))
        elif (format := memory_files.system_of(source)) is events or _continues_a_log(source, context):
            logs.append(source)  # these can be huge, so their records are not kept
        elif format:
            dumps[format].append(Dump(source.stem, list(source.records(context))))
        elif own_hint.is_memories or memory_files.is_list(source, is_alone=len(sources) == 1):
            histories += memory_files.as_list(source, context, {})
        else:
            transcripts += formats.read_source(source, context)
    histories += events.histories((event for log in logs for event in log.records(context)), events.FORMAT)
    traced = traces.read(of_spans, context) if of_spans else []
    if any(history.system != ONLY_DIALOGUE for history in traced):
        histories += traced
    else:
        transcripts += traces.transcripts(traced)
    verdicts = halumem_verdicts.read(dumps.pop(halumem_verdicts, []))
    for format, some in dumps.items():
        found = [history for history in format.read(some) if history.entries]
        histories += memory_files.unless_empty(found, some[0].records[0].origin, context)
    return Contents(transcripts, histories, verdicts, labels, bundles=exported)


def _continues_a_log(source: Source, context: Context) -> bool:
    return bool(context.known_users) and source.has_records and events.are_messages(source.records(Context()))


def _recast(history: History, wanted: Choices) -> History:
    return wanted.cast.recast_history(history).model_copy(update={"system": wanted.system or history.system})


def _with_dialogues(histories: Sequence[History], transcripts: Sequence[Transcript]) -> list[History]:
    """Spans name their users, so a user who is not among them gets no dialogue, and never another user's."""
    traced = {each.conversation.id: each for each in transcripts if each.format in traces.FORMATS}
    if len(traced) < len(transcripts) or len(histories) == len(traced) == 1:
        return [_with_dialogue(history, transcripts) for history in histories]
    if not any(history.name in traced for history in histories):
        raise InputError(
            f"The spans are of the users {listed(traced)}, and the memories are of "
            f"{listed(history.name for history in histories)}. Import one user at a time, and pick their conversation."
        )
    return [_with_dialogue(each, [traced[each.name]]) if each.name in traced else each for each in histories]


def _with_dialogue(history: History, transcripts: Sequence[Transcript]) -> History:
    if history.messages:
        raise InputError(f'"{history.name}" already has its dialogue, so import it without a transcript.')
    asked = {entry.query for entry in history.entries if isinstance(entry, Lookup)}
    fitting = (
        [each for each in transcripts if each.conversation.id == history.name]
        or [each for each in transcripts if any(question.text in asked for question in each.conversation.questions)]
        or transcripts
    )
    if len(fitting) > 1:
        raise InputError(
            f'Which of the {len(fitting):,} conversations do the memories of "{history.name}" come from? '
            "Pick one, or take them as one person's sessions."
        )
    return history.during(fitting[0])
