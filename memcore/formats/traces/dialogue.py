"""Turns calls into messages. A call usually repeats the chat so far, or its end, and only the rest is new."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import islice

from memcore.formats.document import Node
from memcore.formats.systems.owners import DEFAULT_USER, system_of
from memcore.formats.traces.contents import Call
from memcore.formats.traces.messages import Said
from memcore.model.conversation import Message
from memcore.model.history import in_order
from memcore.model.record import digest

WITNESSED, RECALLED = "span-", "span-history-"
"""How the id of a message from a span starts. A recalled one was first seen in a history, so its time is a guess."""
RECENT_MESSAGES = 100
"""How far back to look for a message that the tracer and a span both report."""
WORDS_SAID_ONCE = 4
"""A message of this many words that comes twice in a row was sent again. A shorter one, like "yes", was said again."""


class Dialogue:
    """One run's messages. `prompts` has the `prompt_key` of each earlier call, and gains those of the new ones."""

    def __init__(self, stored: Sequence[Message], prompts: set[str]) -> None:
        self._counts = Counter(map(_said, stored))
        self._from_tracer = recent(stored, from_spans=False)
        self._last = next((_said(each) for each in reversed(stored) if each.role == "user"), None)
        self._prompts = prompts

    def take(self, call: Call, owner: Mapping[str, str | None]) -> Iterator[Node]:
        """Yields an event, with the fields of `owner`, for each message of the call that is new."""
        for position, (said, start, at) in enumerate(self._new(call), 1):
            self._counts[said] += 1
            self._last = said if said.role == "user" else self._last
            own = {"type": "message", "id": f"{start}{call.id}-{position}", "at": at.isoformat()}
            yield call.node.holding(
                {**owner, **own, **said._asdict(), "session": call.session, "metadata": call.metadata}
            )

    def _new(self, call: Call) -> Iterator[tuple[Said, str, datetime]]:
        turns = _turns(call)
        latest = turns[-1] if turns and turns[-1].role != "assistant" else None
        is_repeat = bool(latest) and self._is_repeat(call, turns)
        seen = Counter[Said]()
        for said in call.prompt:
            seen[said] = 1 if said.role == "system" else seen[said] + 1
            if said is latest:
                is_certain = seen[said] > self._counts[said]
                is_repeat = is_repeat and not is_certain
                if is_certain or not (is_repeat or self._was_traced(said)):
                    yield said, WITNESSED, call.start
            elif seen[said] > self._counts[said]:
                yield said, RECALLED, call.start
        self._prompts.add(prompt_key(call))
        for said in call.reply:
            if not (is_repeat and self._counts[said]) and not self._was_traced(said):
                yield said, WITNESSED, call.end

    def _is_repeat(self, call: Call, turns: Sequence[Said]) -> bool:
        """Whether the call is for a turn that already had one: a retry, or a reply that was generated again."""
        if len(turns) > 1 and prompt_key(call) in self._prompts:
            return True
        return turns[-1] == self._last and len(turns[-1].text.split()) >= WORDS_SAID_ONCE

    def _was_traced(self, said: Said) -> bool:
        self._from_tracer[said] -= 1
        return self._from_tracer[said] >= 0


def prompt_key(call: Call) -> str:
    """It leaves out system prompts, which change with the time and with the memories that were recalled."""
    return digest("prompt", repr((call.project, call.user, call.session, [tuple(each) for each in _turns(call)])))


def recent(stored: Sequence[Message], *, from_spans: bool) -> Counter[Said]:
    latest = islice(reversed(stored), RECENT_MESSAGES)
    return Counter(_said(each) for each in latest if each.id.startswith(WITNESSED) == from_spans)


def stores_of(calls: Iterable[Call]) -> dict[str | None, str]:
    """Each user's store is the first that their traces used. A later write elsewhere may be a leak, to be found."""
    return {call.user: call.store for call in sorted(calls, key=lambda call: call.start, reverse=True) if call.store}


def systems_of(events: Iterable[tuple[Node, str | None]]) -> dict[str | None, str]:
    """The system whose run gets each user's dialogue: of several, one that did more than search."""
    ranked = sorted(events, key=lambda each: each[0].value["type"] != "search")
    return {user or DEFAULT_USER: system_of(event) for event, user in ranked}


def time_of(event: Node) -> float:
    return in_order(event.optional_moment("at"))


def _turns(call: Call) -> list[Said]:
    return [said for said in call.prompt if said.role != "system"]


def _said(message: Message) -> Said:
    return Said(message.role, message.text.strip())
