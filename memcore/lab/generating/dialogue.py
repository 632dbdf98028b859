"""Stage 5: writes each session's dialogue, with the assistant's false claims, and pads it with filler."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from itertools import count
from random import Random

from memcore.lab.generating.english import talk
from memcore.lab.generating.facts import Fact, FalseClaim, fill
from memcore.lab.generating.filler import Filler
from memcore.lab.generating.sessions import Session
from memcore.model.conversation import Message, Role
from memcore.model.text import count_tokens

OPENER_SHARE, REMARK_SHARE, ACKNOWLEDGEMENT_SHARE, DENIAL_SHARE = 0.25, 0.5, 0.4, 0.3


@dataclass(frozen=True)
class Turn:
    role: Role
    text: str
    fact: Fact | None = None
    claim: FalseClaim | None = None


@dataclass(frozen=True, eq=False)
class Exchange:
    """Turns that must stay together."""

    turns: tuple[Turn, ...]
    is_filler: bool = False

    def tokens(self) -> int:
        return sum(count_tokens(turn.text) for turn in self.turns)


Dialogue = list[Exchange]
"""One session's exchanges, from the greeting to the goodbye."""


def draft(session: Session, user: str, rng: Random) -> Dialogue:
    def pleasantry(said: tuple[str, ...], replies: tuple[str, ...]) -> Exchange:
        return Exchange((Turn("user", rng.choice(said)), Turn("assistant", rng.choice(replies).format(user=user))))

    is_first = session.number == 0
    middle = [_tell(fact, rng, may_open=not is_first) for fact in session.facts]
    if session.false_claim:
        place = rng.randrange(len(middle))
        middle[place] = _with_claim(middle[place], session.false_claim, rng)
    hello = (talk.FIRST_GREETING, talk.FIRST_WELCOME) if is_first else (talk.GREETINGS, talk.WELCOMES)
    return [pleasantry(*hello), *middle, pleasantry(talk.GOODBYES, talk.FAREWELLS)]


def _tell(fact: Fact, rng: Random, may_open: bool) -> Exchange:
    topic = fact.topic
    said = [rng.choice(topic.change if fact.previous else topic.tell)]
    if may_open and rng.random() < OPENER_SHARE:
        said.insert(0, rng.choice(talk.OPENERS))
    if topic.remarks and rng.random() < REMARK_SHARE:
        said.append(rng.choice(topic.remarks))
    reply = [rng.choice(topic.replies)]
    if rng.random() < ACKNOWLEDGEMENT_SHARE:
        reply.insert(0, rng.choice(talk.ON_A_CHANGE if fact.previous else talk.ACKNOWLEDGEMENTS))
    words = fact.words()
    return Exchange((Turn("user", fill(" ".join(said), words), fact), Turn("assistant", fill(" ".join(reply), words))))


def _with_claim(exchange: Exchange, claim: FalseClaim, rng: Random) -> Exchange:
    """Adds a false claim to the reply. The user denies or ignores it, but never repeats it or agrees."""
    said, reply = exchange.turns
    text = f"{reply.text} {rng.choice(talk.FALSE_CLAIMS).format(claim=claim.clause(**talk.YOU))}"
    turns = [said, replace(reply, text=text, claim=claim)]
    if rng.random() < DENIAL_SHARE:
        turns += [Turn("user", rng.choice(talk.DENIALS)), Turn("assistant", rng.choice(talk.APOLOGIES))]
    return Exchange(tuple(turns))


def fit(dialogues: list[Dialogue], tokens: int, rng: Random) -> None:
    """Adds or removes filler to reach `tokens`. Each session makes up for any excess or shortfall before it."""
    filler, total = Filler(rng), 0
    for number, dialogue in enumerate(dialogues, 1):
        target = tokens * number // len(dialogues)
        total += sum(exchange.tokens() for exchange in dialogue)
        while total > target and (spare := [place for place, each in enumerate(dialogue) if each.is_filler]):
            total -= dialogue.pop(rng.choice(spare)).tokens()
        # Filler comes in two runs, as people stay on a kind of talk. The user's introduction is not interrupted.
        resumes = [rng.choice(dialogue[1:]) if number > 1 else dialogue[-1] for _ in range(2)]
        while total < target:
            question, answer = filler.next()
            exchange = Exchange((Turn("user", question), Turn("assistant", answer)), is_filler=True)
            if (size := exchange.tokens()) > 2 * (target - total):
                break
            dialogue.insert(dialogue.index(rng.choice(resumes)), exchange)
            total += size


def messages(
    sessions: list[Session], dialogues: list[Dialogue], user: str, rng: Random
) -> Iterator[tuple[Message, Fact | None]]:
    """Yields each message with the fact that it states, if any."""
    numbers = count(1)
    for session, dialogue in zip(sessions, dialogues, strict=True):
        at = datetime.combine(session.day, time(rng.randint(18, 21), rng.randrange(60)))
        for turn in (turn for exchange in dialogue for turn in exchange.turns):
            speaker, id = user if turn.role == "user" else "Assistant", f"m{next(numbers)}"
            message = Message(id=id, speaker=speaker, role=turn.role, text=turn.text, session=session.name, at=at)
            yield message, turn.fact
            at += timedelta(seconds=rng.randint(10, 70))
