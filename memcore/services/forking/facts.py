"""Facts that a person wrote, or asked to have kept."""

from memcore.language import attributes, clauses, dates, names
from memcore.memory.builtin.local import sorting
from memcore.memory.builtin.local.extractor import LocalExtractor
from memcore.memory.builtin.pipeline.protocols import Turn
from memcore.model.conversation import Message
from memcore.model.snapshot import Snapshot
from memcore.model.units import Fact, Span

EARLIER_STEPS = 6


def written_in(run: Snapshot, text: str, sources: tuple[Span, ...]) -> Fact:
    """A hand-written fact. If its source message is not a person's, it is credited to the first person who speaks."""
    message = run.messages[run.step_of[sources[-1].message]]
    speaker = next((m.speaker for m in (message, *run.messages.values()) if m.role == "user"), message.speaker)
    return written(text, sources, message, speaker)


def written(text: str, sources: tuple[Span, ...], message: Message, speaker: str) -> Fact:
    """A fact with the names, places, dates and attribute that are found in `text`."""
    named, setting = names.find(text), attributes.read(text)
    return Fact(
        text=text,
        sources=sources,
        speaker=speaker,
        said_on=message.day,
        people=tuple(dict.fromkeys([speaker, *named.people])),
        entities=tuple(name for name in named.entities if name != speaker),
        places=tuple(named.places),
        aliases=tuple(names.aliases(text)),
        period=next(iter(dates.periods(text)), None),
        attribute=setting.attribute if setting else None,
    )


def by_rule(span: Span, run: Snapshot) -> Fact | None:
    """What the local engine extracts from these words, before the gate."""
    step = run.step_of[span.message]
    earlier = [run.messages[at] for at in range(step - EARLIER_STEPS, step) if at in run.messages]
    drafts = LocalExtractor(sorting.all_own).extract([Turn(run.messages[step], earlier)])[0].drafts
    facts = [draft.fact for draft in drafts if draft.fact.sources[-1].overlap(span)]
    return max(facts, key=lambda fact: fact.sources[-1].overlap(span), default=None)


def quoted(span: Span, run: Snapshot) -> Fact:
    """The words as they were said. After the speaker's own question they need it too: "My seat? 14C"."""
    message = run.messages[run.step_of[span.message]]
    before = clauses.sentences(message.text[: span.start])
    if before and before[-1].is_question:
        span = span.model_copy(update={"start": before[-1].start})
    return written_in(run, f'{message.speaker} said "{message.text[span.start : span.end]}"', (span,))
