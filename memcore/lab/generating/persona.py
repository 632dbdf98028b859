"""Stage 1: who the user is as the history opens."""

from dataclasses import dataclass
from random import Random

from memcore.lab.generating.english import names, user
from memcore.lab.generating.english.topic import Topic
from memcore.lab.generating.facts import Person


@dataclass(frozen=True)
class Persona:
    name: str
    traits: dict[Topic, str]
    """The profile, and the first value of each state and preference."""
    circle: dict[str, Person]
    """Family and old friends, by relation."""


def invent(rng: Random) -> Persona:
    circle = [
        (relation, Person(name, gender))
        for gender, relations in names.RELATIONS.items()
        for relation, name in zip(relations, rng.sample(names.CLOSE[gender], len(relations)), strict=True)
    ]
    rng.shuffle(circle)
    traits = {topic: rng.choice(topic.values) for topic in (*user.PROFILE, *user.STATES, *user.PREFERENCES)}
    return Persona(rng.choice(names.USERS), traits, dict(circle))
