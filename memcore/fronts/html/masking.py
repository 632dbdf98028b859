"""Secrets are masked in everything that is shown, unless the viewer has asked to see them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from memcore.language import secrets
from memcore.services.traces import TraceView

SHORTEST_KNOWN = 6
"""A shorter secret, such as a PIN, may also be a year or a price."""


@dataclass
class MaskingState:
    """The state of masking while one page or one report is rendered."""

    shows_secrets: bool = False
    has_secrets: bool = False
    has_button: bool = False
    """Whether the Show secrets button has been drawn yet."""
    known: set[str] = field(default_factory=set)
    """Secrets to mask even where no word such as "password" precedes them."""


_current: ContextVar[MaskingState] = ContextVar("masking")


@contextmanager
def scope(*, shows_secrets: bool) -> Iterator[None]:
    """Wraps the rendering of a page or a report. Outside any scope, secrets are masked."""
    token = _current.set(MaskingState(shows_secrets))
    try:
        yield
    finally:
        _current.reset(token)


def current() -> MaskingState:
    return _current.get(None) or MaskingState()


def include_secrets_of(trace: TraceView) -> None:
    """Masks the run's known secrets everywhere. A memory may reveal that a word in the dialogue is a password."""
    include_secrets(trace.secrets())


def include_secrets(values: Iterable[str]) -> None:
    current().known.update(value for value in values if len(value) >= SHORTEST_KNOWN)


def masked(text: str) -> str:
    now, hidden = current(), secrets.mask(text)
    for value in now.known:
        hidden = hidden.replace(value, secrets.MASK * len(value))
    now.has_secrets |= hidden != text
    return text if now.shows_secrets else hidden
