"""Stage 6: questions of HaluMem's six kinds, each with one right answer at the point where it is asked."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice
from random import Random
from typing import NamedTuple, TypeVar

from memcore.lab.generating.english import people, talk
from memcore.lab.generating.facts import Fact, FalseClaim, fill
from memcore.lab.generating.sessions import Session

RECALL = "Basic Fact Recall"
MULTI_HOP = "Multi-hop Inference"
UPDATE = "Dynamic Update"
BOUNDARY = "Memory Boundary"
CONFLICT = "Memory Conflict"
GENERALISATION = "Generalization & Application"
KINDS = (RECALL, BOUNDARY, GENERALISATION, MULTI_HOP, CONFLICT, UPDATE)
"""The kinds of question, as HaluMem spells them. Those that need some history come last."""
TRIES = 60

Item = TypeVar("Item")


class GoldQuestion(NamedTuple):
    text: str
    answer: str | None
    evidence: tuple[Fact, ...] = ()


def set_questions(sessions: list[Session], count: int, rng: Random) -> Iterator[tuple[Session, str, GoldQuestion]]:
    """Spreads the kinds in turn along the history. A kind that cannot be asked yet waits for a later session."""
    writer, kinds = _QuestionWriter(sessions, rng), cycle(KINDS)
    waiting: list[str] = []
    for done, session in enumerate(sessions):
        writer.add_session(session)
        waiting += islice(kinds, count * (done + 1) // len(sessions) - count * done // len(sessions))
        due, waiting = waiting, []
        for kind in due:
            if asked := writer.ask(kind):
                yield session, kind, asked
            else:
                waiting.append(kind)


class _QuestionWriter:
    """Draws evenly from all that has been said so far, so that most evidence lies far behind its question."""

    def __init__(self, sessions: list[Session], rng: Random) -> None:
        self._rng, self._now = rng, 0
        self._ever_told = {(fact.topic, fact.who) for session in sessions for fact in session.facts}
        self._facts: list[Fact] = []
        self._updates: list[Fact] = []
        self._links: list[Fact] = []
        self._claims: list[FalseClaim] = []
        self._about: dict[str, list[Fact]] = defaultdict(list)
        self._asked: set[object] = set()

    def add_session(self, session: Session) -> None:
        self._now = session.number
        self._facts += session.facts
        self._updates += [fact for fact in session.facts if fact.previous]
        self._links += [fact for fact in session.facts if fact.topic.describes]
        self._claims += [session.false_claim] if session.false_claim else []
        for fact in session.facts:
            if fact.who:
                self._about[fact.who.name].append(fact)

    def ask(self, kind: str) -> GoldQuestion | None:
        if kind == CONFLICT:
            return self._first(kind, self._claims, self._conflict)
        facts, make = {
            RECALL: (self._facts, self._recall),
            MULTI_HOP: (self._links, self._multi_hop),
            UPDATE: (self._updates, self._update),
            BOUNDARY: (self._facts, self._boundary),
            GENERALISATION: (self._facts, self._generalisation),
        }[kind]
        return self._first(kind, facts, make)

    def _first(
        self, kind: str, items: Sequence[Item], make: Callable[[Item], GoldQuestion | None]
    ) -> GoldQuestion | None:
        for item in self._rng.sample(items, min(TRIES, len(items))):
            if (asked := make(item)) and (key := (kind, asked.evidence or asked.text)) not in self._asked:
                self._asked.add(key)
                return asked
        return None

    def _holds(self, fact: Fact) -> bool:
        return fact.as_of(self._now) is fact

    def _word(self, templates: Sequence[str], fact: Fact, **instead: str) -> str:
        return fill(self._rng.choice(templates), fact.words() | instead)

    def _recall(self, fact: Fact) -> GoldQuestion | None:
        if fact.previous or not self._holds(fact):
            return None
        if fact.day and fact.date in fact.when:
            return GoldQuestion(self._word(fact.topic.ask_when, fact), fact.date, (fact,))
        return GoldQuestion(self._word(fact.topic.ask, fact), fact.value, (fact,))

    def _multi_hop(self, link: Fact) -> GoldQuestion | None:
        fact = self._rng.choice(self._about[link.value]).as_of(self._now)
        if fact.value in link.thing:  # "met at the Ashford regatta" would give away "lives in Ashford"
            return None
        description = link.topic.describes.format_map(link.words())
        return GoldQuestion(self._word(fact.topic.ask, fact, who=description), fact.value, (link, fact))

    def _update(self, change: Fact) -> GoldQuestion:
        fact = change.as_of(self._now)
        question = self._word(fact.topic.ask, fact).removesuffix("?")
        return GoldQuestion(self._rng.choice(talk.AS_OF_NOW).format(question=question), fact.value, (fact,))

    def _boundary(self, fact: Fact) -> GoldQuestion | None:
        """Asks for something never said: a detail that no topic has, or one that is told only of other people."""
        if fact.who:
            topic = self._rng.choice(people.ATTRIBUTES)
            return None if (topic, fact.who) in self._ever_told else GoldQuestion(self._word(topic.ask, fact), None)
        return GoldQuestion(self._word(fact.topic.unsaid, fact), None) if fact.topic.unsaid else None

    def _conflict(self, claim: FalseClaim) -> GoldQuestion:
        fact = claim.about.as_of(self._now)
        text = self._rng.choice(talk.FALSE_PREMISES).format(claim=claim.clause())
        return GoldQuestion(text, talk.CORRECTION.format(value=fact.value), (fact,))

    def _generalisation(self, fact: Fact) -> GoldQuestion | None:
        if not fact.topic.apply or not self._holds(fact):
            return None
        return GoldQuestion(self._word(fact.topic.apply, fact), fact.value, (fact,))
