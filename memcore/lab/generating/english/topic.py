"""The shape of a topic: one kind of fact, with every way to say it and ask about it."""

from dataclasses import dataclass

from memcore.lab.generating.english.lists import Words

PERSONA, RELATIONSHIP, EVENT = "Persona Memory", "Relationship Memory", "Event Memory"


@dataclass(frozen=True, eq=False)
class Topic:
    """Templates may use {value}, the {old} value, {thing}, {when}, and {who} with {he}, {him} and {his}.

    {user}, {users}, the verb ending {s} and {is} let one clause serve for "Ilse lives" and for "you live".
    """

    clause: str
    tell: Words
    ask: Words
    replies: Words
    values: Words = ()
    """The possible values. If there are none, the value is a person."""
    things: Words = ()
    """What an event is about. Each is used once, so it is enough to tell which event a question means."""
    remarks: Words = ()
    """Remarks that the user may add, which hold nothing to remember."""
    change: Words = ()
    lasts: int = 0
    """Days before the value may change. With 0, it never does."""
    ask_when: Words = ()
    apply: Words = ()
    """Situations in which the fact settles what to do."""
    unsaid: Words = ()
    """Questions that nothing in any topic answers."""
    describes: str = ""
    """A description of the person who is the value, for questions that avoid the name."""
