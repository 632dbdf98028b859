"""What some files hold, and what the user has chosen to make of it. Nothing here stores anything."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from types import ModuleType

from memcore import readers
from memcore.model.conversation import Message, Transcript
from memcore.model.errors import InputError
from memcore.model.findings import other_judge
from memcore.model.history import History
from memcore.model.labels import Label
from memcore.readers import choices, systems
from memcore.readers.choices import Cast
from memcore.readers.context import Context
from memcore.readers.sources import Source
from memcore.readers.systems import events, halumem_verdicts, langgraph, lists, mem0_history
from memcore.readers.systems.halumem_verdicts import Verdicts
from memcore.readers.systems.log import Dump
from memcore.review import exchange
from memcore.store import bundles
from memcore.store.bundles import Bundle


@dataclass(frozen=True)
class Choices:
    picks: Sequence[str] = ()
    cast: Cast = field(default_factory=Cast)
    as_sessions: str | None = None
    """The name of the one conversation that the chats are to become."""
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

    def chosen(self, wanted: Choices) -> "Contents":
        picked = choices.pick(self.names, wanted.picks)
        wanted.cast.check(dict.fromkeys(message.speaker for message in self.messages))
        transcripts = [wanted.cast.recast(self.transcripts[i]) for i in picked if self.transcripts]
        if wanted.as_sessions and transcripts:
            transcripts = [choices.as_sessions(transcripts, wanted.as_sessions)]
        histories = [
            _recast(h, wanted) for h in (self.histories if transcripts else [self.histories[i] for i in picked])
        ]
        verdicts = [replace(each, judge=other_judge(wanted.judge or each.judge)) for each in self.verdicts]
        skipped = self.skipped
        if histories and transcripts:
            if asked := sum(len(each.conversation.questions) for each in transcripts):
                skipped += (f"The transcript's questions, which that system was not asked: {asked:,}",)
            histories, transcripts = [_with_dialogue(history, transcripts) for history in histories], []
        return Contents(transcripts, histories, verdicts, self.labels, skipped, self.bundles)


def of_conversations(source: Source, context: Context) -> Contents:
    """For `replay`, which takes the dialogue alone from a file that has more."""
    if source.is_file and bundles.recognises(source.head):
        raise InputError(f'{source.name}: this is an exported run. "memlens import" takes those.')
    return context.run(lambda tried: Contents(readers.read_source(source, tried), skipped=tried.skipped))


def of_files(sources: Sequence[Source], context: Context) -> Contents:
    return context.run(lambda tried: _read(sources, tried))


def _read(sources: Sequence[Source], context: Context) -> Contents:
    transcripts, histories, labels = list[Transcript](), list[History](), list[Label]()
    exported: list[Bundle] = []
    dumps: dict[ModuleType, list[Dump]] = defaultdict(list)
    for source in sources:
        if source.is_file and bundles.recognises(source.head):
            exported.append(bundles.read(source.content(), source.name))
        elif source.is_archive:
            transcripts += readers.read_source(source, context)
        elif mem0_history.recognises(source):
            histories += mem0_history.read(source, context)
        elif exchange.recognises(source):
            labels += exchange.read(source)
        elif source.is_json and langgraph in dumps and not any(source.records(Context())):  # the store was emptied
            dumps[langgraph].append(Dump(source.stem, []))
        elif source.is_json and (format := _system_of(source)):
            dumps[format].append(Dump(source.stem, list(source.records(context))))
        elif source.is_json or readers.is_dialogue(source) or (len(sources) == 1 and not lists.is_table(source)):
            transcripts += readers.read_source(source, context)
        else:
            dumps[lists].append(lists.from_text(source, context))
    verdicts = halumem_verdicts.read(dumps.pop(halumem_verdicts, []))
    for format, some in dumps.items():
        if not (found := [history for history in format.read(some) if history.entries]):
            raise InputError(
                f"{some[0].records[0].origin}: it holds no memories. {' '.join(context.skipped[:1])}".strip()
            )
        histories += found
    return Contents(transcripts, histories, verdicts, labels, context.skipped, exported)


def _system_of(source: Source) -> ModuleType | None:
    records = source.records(Context())
    if (first := next(records, None)) is None:
        return None
    if events.is_among(chain([first], records)):
        return events
    return next((format for format in (halumem_verdicts, *systems.FORMATS) if format.recognises(first)), None)


def _recast(history: History, wanted: Choices) -> History:
    return wanted.cast.recast_history(history).model_copy(update={"system": wanted.system or history.system})


def _with_dialogue(history: History, transcripts: Sequence[Transcript]) -> History:
    if history.messages:
        raise InputError(f'"{history.name}" has its dialogue already, so give it without a transcript.')
    fitting = [each for each in transcripts if each.conversation.id == history.name] or transcripts
    if len(fitting) > 1:
        raise InputError(
            f'Which of the {len(fitting):,} conversations do the memories of "{history.name}" come from? '
            "Pick one, or take them as one person's sessions."
        )
    return history.during(fitting[0])
