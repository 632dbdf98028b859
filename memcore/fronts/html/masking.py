"""Secrets are masked in whatever is drawn, unless the one who is looking has asked to see them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from memcore.language import secrets
from memcore.services.traces import TraceView

SHORTEST_KNOWN = 6
"""A shorter secret, such as a PIN, may also be a year or a price."""


@dataclass
class Drawing:
    """One page, or one report."""

    shows_secrets: bool = False
    has_secrets: bool = False
    has_offered: bool = False
    """Whether the page has its button for them yet."""
    known: set[str] = field(default_factory=set)
    """Secrets to mask even where no word announces them."""


_current: ContextVar[Drawing] = ContextVar("drawing")


@contextmanager
def drawing(*, shows_secrets: bool) -> Iterator[None]:
    """Outside one, secrets are masked."""
    token = _current.set(Drawing(shows_secrets))
    try:
        yield
    finally:
        _current.reset(token)


def current() -> Drawing:
    return _current.get(None) or Drawing()


def include_secrets_of(trace: TraceView) -> None:
    """A memory may say "the password is" of a word that the dialogue only mentions."""
    current().known.update(value for value in trace.secrets() if len(value) >= SHORTEST_KNOWN)


def masked(text: str) -> str:
    now, hidden = current(), secrets.mask(text)
    for value in now.known:
        hidden = hidden.replace(value, secrets.MASK * len(value))
    now.has_secrets |= hidden != text
    return text if now.shows_secrets else hidden
