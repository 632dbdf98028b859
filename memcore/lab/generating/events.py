"""Stage 3: the dated events of the user's life, and what the user learns about other people."""

from collections.abc import Callable
from datetime import date, timedelta
from random import Random

from memcore.lab.generating.english import names, outings, people, user
from memcore.lab.generating.english.topic import Topic
from memcore.lab.generating.facts import Fact, Person
from memcore.lab.generating.persona import Persona
from memcore.lab.generating.skeleton import Chapter, Skeleton
from memcore.model.text import format_day

CLOSE_SHARE = 0.3
"""How often the talk is of family and old friends, however many others there are."""
FULL_DATE_SHARE = 0.35
AT_TURNING_POINTS = frozenset(topic for topics in user.TURNING_POINTS for topic in topics)


def unfold(persona: Persona, skeleton: Skeleton, per_session: int, rng: Random) -> list[list[Fact]]:
    """The facts that each session tells, in order."""
    life = _Life(persona, skeleton.days, rng)
    return [
        life.live(session, chapter, per_session + rng.randint(-1, 1))
        for chapter in skeleton.chapters
        for session in chapter.sessions
    ]


class _Life:
    """Makes facts by random moves. A move does nothing if its fact would clash with earlier ones."""

    def __init__(self, persona: Persona, days: list[date], rng: Random) -> None:
        self._persona, self._days, self._rng = persona, days, rng
        self._current: dict[tuple[Topic, Person | None], Fact] = {}
        self._unused = {topic: rng.sample(topic.things, len(topic.things)) for topic in (*outings.ALL, people.MEETING)}
        self._unmentioned = list(persona.circle.items())
        self._strangers = [Person(name, gender) for gender, each in names.ACQUAINTANCES.items() for name in each]
        rng.shuffle(self._strangers)
        self._close: list[Person] = []
        self._known: list[Person] = []
        self._session = 0
        self._told: list[Fact] = []
        self._newcomers: list[Person] = []

    def live(self, session: int, chapter: Chapter, count: int) -> list[Fact]:
        self._session, self._told, self._newcomers = session, [], []
        if session == 0:
            for topic in user.INTRODUCTION:
                self._set_value(topic, None)
            self._mention_relative()
        elif session == chapter.sessions.start:
            for topic in chapter.turning_point:
                self._set_value(topic, None)
        moves: dict[Callable[[], None], int] = {
            lambda: self._go_out(self._rng.choice(outings.ALL + chapter.theme)): 36,
            self._learn_of_someone: 42,
            self._speak_of_oneself: 14,
            self._meet_someone: 5,
            self._mention_relative: 5,
        }
        for move in self._rng.choices(list(moves), list(moves.values()), k=10 * count):
            if len(self._told) >= count:
                break
            move()
        # Only from the next session on, so that nothing is done with a person before the day of meeting them.
        self._known += self._newcomers
        self._close += [person for person in self._newcomers if person in self._persona.circle.values()]
        return self._told

    def _speak_of_oneself(self) -> None:
        topic = self._rng.choice(list(self._persona.traits))
        if topic not in AT_TURNING_POINTS and self._can_set_value(topic, None):
            self._set_value(topic, None)

    def _learn_of_someone(self) -> None:
        if self._known and self._can_set_value(topic := self._rng.choice(people.ATTRIBUTES), person := self._someone()):
            self._set_value(topic, person)

    def _mention_relative(self) -> None:
        if self._unmentioned and not self._newcomers:
            relation, person = self._unmentioned.pop()
            self._told.append(Fact(people.RELATIVE, self._persona.name, person.name, self._session, thing=relation))
            self._introduce(person)

    def _meet_someone(self) -> None:
        if self._strangers and self._can_happen(people.MEETING):
            person = self._strangers.pop()
            self._add_event(people.MEETING, person.name)
            self._introduce(person)

    def _introduce(self, person: Person) -> None:
        self._newcomers.append(person)
        self._set_value(self._rng.choice((people.HOME, people.TRADE, people.HOBBY)), person)

    def _go_out(self, topic: Topic) -> None:
        if self._can_happen(topic) and (topic.values or self._known):
            self._add_event(topic, self._rng.choice(topic.values) if topic.values else self._someone().name)

    def _someone(self) -> Person:
        return self._rng.choice(self._close if self._rng.random() < CLOSE_SHARE else self._known)

    def _can_happen(self, topic: Topic) -> bool:
        return bool(self._unused[topic]) and all(fact.topic is not topic for fact in self._told)

    def _add_event(self, topic: Topic, value: str) -> None:
        today = self._days[self._session]
        since_last = (today - self._days[self._session - 1]).days if self._session else 1
        ago = self._rng.randrange(min(since_last, len(outings.DAYS_AGO)))
        day = today - timedelta(days=ago)
        when = f"on {format_day(day)}" if ago and self._rng.random() < FULL_DATE_SHARE else outings.DAYS_AGO[ago]
        thing = self._unused[topic].pop()
        self._told.append(Fact(topic, self._persona.name, value, self._session, thing=thing, day=day, when=when))

    def _can_set_value(self, topic: Topic, who: Person | None) -> bool:
        """Whether the topic has no value yet, or its value is old enough to change."""
        if not (fact := self._current.get((topic, who))):
            return True
        # A short history needs changes too, so things move faster in it.
        wait = min(topic.lasts, (self._days[-1] - self._days[0]).days // 3)
        return 0 < wait <= (self._days[self._session] - self._days[fact.session]).days

    def _set_value(self, topic: Topic, who: Person | None) -> None:
        """Gives the topic a new value. No value is reused, so a memory that was replaced stays wrong."""
        previous = self._current.get((topic, who))
        used = previous.values_ever() if previous else []
        if not (fresh := [value for value in topic.values if value not in used]):
            return
        value = self._rng.choice(fresh) if who or previous else self._persona.traits[topic]
        fact = self._current[topic, who] = Fact(topic, self._persona.name, value, self._session, who, previous=previous)
        if previous:
            previous.next = fact
        self._told.append(fact)
