"""Stage 4: what each session is about, and so its gold memories: new facts, updates and false claims."""

from dataclasses import dataclass
from datetime import date
from random import Random
from typing import Any

from memcore.lab.generating.english.topic import EVENT, PERSONA, RELATIONSHIP
from memcore.lab.generating.facts import Fact, FalseClaim
from memcore.model.conversation import GoldMemory

IMPORTANCE = {PERSONA: 0.9, RELATIONSHIP: 0.6, EVENT: 0.5}
FALSE_CLAIM_SHARE = 0.7
"""The share of sessions in which the assistant makes a false claim."""
RECENT_FACTS = 200
"""A false claim is about one of this many latest facts."""


@dataclass(frozen=True)
class Session:
    number: int
    day: date
    facts: list[Fact]
    false_claim: FalseClaim | None

    @property
    def name(self) -> str:
        return str(self.number + 1)

    def summary(self) -> str:
        return " ".join(fact.memory() for fact in self.facts)

    def gold(self) -> list[GoldMemory]:
        points = [
            self._point(fact.memory(), fact.category, replaces=(fact.previous.memory(),) if fact.previous else ())
            for fact in self.facts
        ]
        if claim := self.false_claim:
            points.append(self._point(claim.memory(), claim.about.category, must_not_store=True))
        return points

    def _point(self, text: str, category: str, **details: Any) -> GoldMemory:
        return GoldMemory(text=text, session=self.name, category=category, importance=IMPORTANCE[category], **details)


def summarise(days: list[date], flow: list[list[Fact]], rng: Random) -> list[Session]:
    sessions: list[Session] = []
    earlier: list[Fact] = []
    claimed: set[str] = set()
    for number, (day, facts) in enumerate(zip(days, flow, strict=True)):
        claim = None
        if earlier and (not claimed or rng.random() < FALSE_CLAIM_SHARE):
            claim = _misremember(rng.choice(earlier[-RECENT_FACTS:]), number, claimed, rng)
        sessions.append(Session(number, day, facts, claim))
        earlier += [fact for fact in facts if fact.topic.values]
    return sessions


def _misremember(fact: Fact, session: int, claimed: set[str], rng: Random) -> FalseClaim | None:
    true = fact.values_ever()
    if not (wrong := [value for value in fact.topic.values if value not in true]):
        return None
    claim = FalseClaim(fact, rng.choice(wrong), session)
    if claim.memory() in claimed:
        return None
    claimed.add(claim.memory())
    return claim
